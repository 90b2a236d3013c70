// Threads that share steps of a few microseconds, too short to send as jobs.
//
// The first to arrive leads. It announces a step as a number of tasks, and takes them itself like any other member. So
// it waits only for tasks that are under way, and never for a thread that the pool has not started.

import { Span } from './span';

export const MOST_TASKS = 1 << 14;
const LINE_BYTES = 64;
export const TEAM_BYTES = LINE_BYTES * (MOST_TASKS + 3);
/** About 50 microseconds. A longer wait means that the other thread has no core, or that the step is a long one. */
const SPINS = 1 << 17;
const NAP_NANOSECONDS = 100000;

/** Three words, and then for each task the step at which it was last taken. Each has a cache line, and starts as 0. */
@unmanaged
export class Team {
  /** The serial number of the step above the count of its tasks, so that both are read at once. -1 dismisses. */
  @inline
  get notice(): usize {
    return changetype<usize>(this);
  }

  /** Room for what the leader says of a step. It shares the notice's cache line, and so arrives with it. */
  @inline
  get orders(): usize {
    return changetype<usize>(this) + 16;
  }

  @inline
  get unfinished(): usize {
    return changetype<usize>(this) + LINE_BYTES;
  }

  @inline
  get arrivals(): usize {
    return changetype<usize>(this) + LINE_BYTES * 2;
  }
}

@unmanaged
export class Member {
  /** The last that it has seen. */
  notice: i64;
  team: Team;
  /** 0 for the leader. */
  rank: i32;
  size: i32;
  cancelFlag: usize;
  tried: i32;
  finished: i32;

  @inline
  get isCancelled(): bool {
    return atomic.load<i32>(this.cancelFlag) !== 0;
  }
}

/** For each batch of jobs, before any of them starts. */
export function assembleTeam(team: Team): void {
  store<i32>(team.arrivals, 0);
  // Serial numbers go on from the last batch, so that no task counts as taken.
  store<i64>(team.notice, load<i64>(team.notice, 8));
}

export function joinTeam(member: Member, team: Team, size: i32, cancelFlag: usize): void {
  member.team = team;
  member.rank = atomic.add<i32>(team.arrivals, 1);
  member.size = size;
  member.cancelFlag = cancelFlag;
  member.notice = load<i64>(team.notice, 8);
}

function startStep(member: Member, notice: i64): void {
  member.notice = notice;
  member.tried = 0;
  member.finished = 0;
}

export function announceStep(leader: Member, taskCount: i32): void {
  startStep(leader, (((leader.notice >> 32) + 1) << 32) | taskCount);
  store<i32>(leader.team.unfinished, taskCount);
  atomic.store<i64>(leader.team.notice, leader.notice);
}

/** Returns whether the whole step is done. */
function reportFinished(member: Member): bool {
  const finished = member.finished;
  member.finished = 0;
  return finished > 0 && atomic.sub<i32>(member.team.unfinished, finished) === finished;
}

/**
 * Gives the next task that nobody has, or -1 once it has reported all that it did. Each member starts at a place of
 * its own, so that from step to step it gets the tasks whose data is in its cache.
 */
export function takeTask(member: Member): i32 {
  const count = member.notice as i32;
  const serial = (member.notice >> 32) as i32;
  const takenAt = changetype<Span<i32>>(member.team.notice + LINE_BYTES * 3);
  const first = (member.rank * count) / member.size;
  const ownCount = ((member.rank + 1) * count) / member.size - first;
  while (member.tried < count) {
    // Looking at another's task moves its cache line, which the last member to finish can spare.
    if (member.tried >= ownCount && reportFinished(member)) return -1;
    let task = first + member.tried++;
    if (task >= count) task -= count;
    const taken = takenAt.addressOf(task * (LINE_BYTES / 4));
    const last = atomic.load<i32>(taken);
    if (last >= serial || atomic.cmpxchg<i32>(taken, last, serial) !== last) continue;
    member.finished++;
    return task;
  }
  reportFinished(member);
  return -1;
}

/** A member that dies cancels the batch, which ends this wait. */
export function awaitStep(leader: Member): void {
  const unfinished = leader.team.unfinished;
  for (let spins = 0, left = atomic.load<i32>(unfinished); left > 0; left = atomic.load<i32>(unfinished)) {
    if (spins++ < SPINS) continue;
    if (leader.isCancelled) return;
    atomic.wait<i32>(unfinished, left, NAP_NANOSECONDS);
  }
}

/** Waits until another member has stored a word, or the batch is cancelled. */
export function awaitWord(member: Member, address: usize, word: i64): void {
  for (let spins = 0, found = atomic.load<i64>(address); found !== word; found = atomic.load<i64>(address)) {
    if (spins++ < SPINS) continue;
    if (member.isCancelled) return;
    atomic.wait<i64>(address, found, NAP_NANOSECONDS);
  }
}

/** Returns false when there will be no more steps. */
export function awaitNotice(member: Member): bool {
  const address = member.team.notice;
  let notice = atomic.load<i64>(address);
  for (let spins = 0; notice === member.notice; notice = atomic.load<i64>(address)) {
    if (spins++ < SPINS) continue;
    if (member.isCancelled) return false;
    atomic.wait<i64>(address, notice, NAP_NANOSECONDS);
  }
  startStep(member, notice);
  return notice >= 0;
}

export function dismissTeam(leader: Member): void {
  store<i64>(leader.team.notice, leader.notice & ~0xffffffff, 8);
  atomic.store<i64>(leader.team.notice, -1);
}
