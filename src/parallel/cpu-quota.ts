// A container's CPU limit. `availableParallelism` ignores it in Node 20, and in later releases when it is under one CPU.

import { join } from 'node:path';

function readOrEmpty(...path: string[]): string {
  try {
    // An import of this module would load Node's streams too.
    return process.getBuiltinModule('node:fs').readFileSync(join(...path), 'utf8');
  } catch {
    return '';
  }
}

/** Version 2 of cgroups writes "max" for no limit, and version 1 writes -1. */
function readGroup(folder: string, isVersion2: boolean): number {
  const [quota, period] = isVersion2
    ? readOrEmpty(folder, 'cpu.max').split(' ')
    : [readOrEmpty(folder, 'cpu.cfs_quota_us'), readOrEmpty(folder, 'cpu.cfs_period_us')];
  const cpus = Number(quota) / Number(period);
  return cpus > 0 ? cpus : Infinity;
}

/** In CPUs: the least quota of this process's control group and those above it, or Infinity. */
export function readCpuQuota(root = '/'): number {
  let least = Infinity;
  for (const [, controllers, path] of readOrEmpty(root, 'proc/self/cgroup').matchAll(/^\d+:([^:]*):(.*)$/gm)) {
    const isVersion2 = controllers === '';
    if (!isVersion2 && !controllers.split(',').includes('cpu')) continue;
    // A container may be told its path on the host, and yet have its own group mounted as the top one.
    const names = path.split('/');
    // The folder of version 1 lists its controllers in an order of its own, or is named for this one alone.
    for (const mount of isVersion2 ? [''] : new Set([controllers, 'cpu,cpuacct', 'cpuacct,cpu', 'cpu'])) {
      for (let depth = 1; depth <= names.length; depth++) {
        const folder = join(root, 'sys/fs/cgroup', mount, ...names.slice(0, depth));
        least = Math.min(least, readGroup(folder, isVersion2));
      }
    }
  }
  return least;
}
