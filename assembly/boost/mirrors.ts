// A small table's splits are too short to share step by step, since a cache line takes up to a quarter of a microsecond to
// pass between cores. So each thread grows the same tree in a mirror of its own: it splits every node itself, searches
// only its share of the groups, and exchanges nothing but its best proposals.

import { copyRecord, Records } from '../core/span';
import { awaitWord, takeTask } from '../core/team';
import { Booster } from './booster';
import { GrowingTree, NO_SPLIT, Proposal, RowRun, Split, ThreadContext } from './growing-tree';
import { bestProposal, searchGroup, searchWork } from './histograms';
import { setFirstBits, wordsOf } from './masks';

const MOST_SHARES = 8;
/** With more rows than this in all the mirrors, splitting each node in every one costs more than it saves. */
const MOST_MIRRORED_ROWS = 100_000;
/** A node with less work than this is searched sooner than proposals are exchanged. */
const LEAST_MIRRORED_WORK: f64 = 3000;
/** The average node that is filled has about one in this many of the rows. */
const FILLED_SHARE = 12;

/** Searches post in two sets by turns, since a thread may be one search ahead of another. */
export const POSTED_PROPOSALS = MOST_SHARES * 2 * 2;

/** Into how many shares a tree's groups are divided, or 0 if it is not to be mirrored. */
export function countShares(thread: ThreadContext): i32 {
  const dataset = thread.booster.dataset;
  const count = min(min(thread.size, dataset.groupCount), MOST_SHARES);
  if (thread.isAlone || count < 2 || !dataset.staysInCache || dataset.rowCount > MOST_MIRRORED_ROWS / count) return 0;
  return searchWork(dataset, dataset.trainingCount / FILLED_SHARE) < LEAST_MIRRORED_WORK ? 0 : count;
}

/** The mirror reads the leader's gradients and root, and writes only to the buffers of the thread's own tree. */
export function openMirror(thread: ThreadContext, tree: GrowingTree): GrowingTree {
  const dataset = tree.dataset;
  const mirror = thread.mirror;
  const own = thread.tree;
  if (mirror.serial === 0) {
    // Loops read past the end of a run, where no node may have been listed yet.
    memory.fill(own.evenRows.address, 0, dataset.rowCount << 2);
    memory.fill(own.oddRows.address, 0, dataset.rowCount << 2);
  }
  copyRecord<GrowingTree>(mirror, tree);
  mirror.sides = own.sides;
  mirror.evenRows = own.evenRows;
  mirror.oddRows = own.oddRows;
  mirror.runs = own.runs;
  mirror.masks = own.masks;
  mirror.nodes = own.nodes;
  mirror.histograms = own.histograms;
  mirror.proposals = own.proposals;
  mirror.drawOrder = own.drawOrder;
  mirror.drawn = own.drawn;
  mirror.openSets = own.openSets;
  for (let shard = 0; shard < dataset.shardCount; shard++) {
    for (let index = shard * 2; index < shard * 2 + 2; index++)
      copyRecord<RowRun>(mirror.runs[index], tree.runs[index]);
    setFirstBits(wordsOf(mirror, mirror.masks, shard), dataset.shardEnd(shard) - dataset.shardStart(shard));
  }
  return mirror;
}

/** The tree whose lists a thread should read: its own mirror of `tree` if it has one, since that is in its cache. */
export function nearestCopy(thread: ThreadContext, tree: GrowingTree): GrowingTree {
  return thread.mirror.serial === tree.serial ? thread.mirror : tree;
}

function searchShare(thread: ThreadContext, tree: GrowingTree, share: i32): void {
  for (let group = share; group < tree.dataset.groupCount; group += tree.shareCount) searchGroup(thread, tree, group);
}

function postsOf(booster: Booster, turn: i32): Records<Proposal> {
  return changetype<Records<Proposal>>(booster.posts + (turn & 1) * MOST_SHARES * 2 * offsetof<Proposal>());
}

/** Searches the thread's shares, and gives the proposals of every share. If the fit is cancelled, some are stale. */
export function searchShares(thread: ThreadContext, tree: GrowingTree): Records<Proposal> {
  const posts = postsOf(tree.booster, thread.turn++);
  tree.firstGroup = 0;
  tree.partCount = 0;
  for (let index = 0; index < tree.dataset.groupCount * 2; index++) {
    tree.proposals[index].feature = NO_SPLIT;
    tree.proposals[index].score = 0;
  }
  for (let shares = thread.shares; shares !== 0; shares &= shares - 1) searchShare(thread, tree, ctz(shares));
  // The leader keeps any share that no thread has taken by now, and so never waits for one that has not started.
  if (thread.rank === 0 && tree.filled === 0) {
    for (let task = takeTask(thread); task >= 0; task = takeTask(thread)) {
      thread.shares |= 2 << task;
      searchShare(thread, tree, task + 1);
    }
  }
  for (let shares = thread.shares; shares !== 0; shares &= shares - 1) {
    const first = ctz(shares) * 2;
    for (let child = 0; child < 2; child++)
      copyRecord<Split>(posts[first + child], bestProposal(tree.proposals, tree.dataset.groupCount, child));
    atomic.store<u64>(posts[first + 1].stamp, tree.search);
  }
  for (let share = 0; share < tree.shareCount; share++) awaitWord(thread, posts[share * 2 + 1].stamp, tree.search);
  return posts;
}
