import type { Command } from 'commander';
import { refuseOption } from '../core/options/check.js';
import type { FitOptions } from '../core/options/types.js';
import { QUEUE_OPTIONS, type QueueOptions } from '../queue/options.js';
import { interruption, withoutInterruption } from './exit.js';
import { addFlags, type Flags, readFlags, refuseFlags } from './flags.js';

const HEADING = 'Other machines:';
/** Other users of a machine can see a command's words, and not its environment. */
export const URL_VARIABLE = 'TREEFIT_REDIS_URL';

export function readUrl({ redis }: Flags): string {
  const url = typeof redis === 'string' ? redis : process.env[URL_VARIABLE];
  return url || refuseOption(`Give the Redis server's URL after --redis, or in ${URL_VARIABLE}.`);
}

export function addQueueFlags(command: Command): void {
  const help = `Have the workers of this Redis server grow the trees. Alone, it takes the URL from ${URL_VARIABLE}.`;
  command.addOption(command.createOption('--redis [url]', help).helpGroup(HEADING));
  addFlags(command, QUEUE_OPTIONS, HEADING);
}

/** The options that send training to the workers, if the flags ask for that. Ctrl-C then waits for the keys to go. */
export async function readQueueFlags(flags: Flags): Promise<Pick<FitOptions, 'executor' | 'signal'>> {
  if (flags.redis === undefined) {
    refuseFlags(flags, Object.keys(QUEUE_OPTIONS), 'needs --redis');
    return {};
  }
  const { queueExecutor } = await import('../queue.js');
  const executor = queueExecutor(readFlags<QueueOptions>({ ...flags, connection: readUrl(flags) }, QUEUE_OPTIONS));
  const open: typeof executor.open = (ended) => {
    const opened = executor.open(ended);
    void withoutInterruption(opened.closed);
    return opened;
  };
  return { executor: { open }, signal: interruption };
}
