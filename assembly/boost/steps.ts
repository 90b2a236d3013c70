// Shares one step of growing a tree among a team of threads: its rows by shard, or its histograms by group of features.

import { announceStep, awaitStep, MOST_TASKS, takeTask } from '../core/team';
import { GrowingTree, ThreadContext } from './growing-tree';

/** Does one piece of a step. Pieces may run in any order, and side by side. */
export type Step = (thread: ThreadContext, tree: GrowingTree, piece: i32) => void;

/** What the team is doing: a `Step`, the tree that it is done to, and its number of pieces. */
@unmanaged
class Orders {
  step: usize;
  tree: GrowingTree;
  pieceCount: i32;
}

/** Work is counted in additions to a histogram. Less than this is done before another thread could hear of it. */
const LEAST_SHARED_WORK: f64 = 4000;

/** Takes tasks of the step that the leader has announced, until none is left. */
export function takeTasks(thread: ThreadContext): void {
  const orders = changetype<Orders>(thread.team.orders);
  const taskCount = thread.notice as i32;
  for (let task = takeTask(thread); task >= 0; task = takeTask(thread)) {
    const step = changetype<Step>(orders.step);
    const tree = orders.tree;
    const count = orders.pieceCount as i64;
    const end = ((count * (task + 1)) / taskCount) as i32;
    for (let piece = ((count * task) / taskCount) as i32; piece < end; piece++) step(thread, tree, piece);
  }
}

export function orderStep(leader: ThreadContext, tree: GrowingTree, step: Step, pieceCount: i32, taskCount: i32): void {
  const orders = changetype<Orders>(leader.team.orders);
  orders.step = changetype<usize>(step);
  orders.tree = tree;
  orders.pieceCount = pieceCount;
  announceStep(leader, taskCount);
}

export function runStep(thread: ThreadContext, tree: GrowingTree, step: Step, pieceCount: i32, work: f64): void {
  if (thread.isAlone || thread.size === 1 || pieceCount === 1 || work < LEAST_SHARED_WORK) {
    for (let piece = 0; piece < pieceCount && !thread.isCancelled; piece++) step(thread, tree, piece);
    return;
  }
  if (thread.isCancelled) return;
  // Taking a task moves a cache line between cores, so a short step has just one task for each thread.
  const tasksEach = min<f64>(1 + work / (LEAST_SHARED_WORK * 16 * thread.size), MOST_TASKS / thread.size) as i32;
  orderStep(thread, tree, step, pieceCount, min(pieceCount, thread.size * tasksEach));
  takeTasks(thread);
  awaitStep(thread);
}
