// What treefit's drivers share.
import { createInterface } from 'node:readline';
import type { Timing } from './protocol.js';

export async function timed<Result>(call: () => Promise<Result> | Result): Promise<[Result, Timing]> {
  const cpuStarted = process.cpuUsage();
  const started = performance.now();
  const result = await call();
  const seconds = (performance.now() - started) / 1000;
  const { user, system } = process.cpuUsage(cpuStarted);
  return [result, { seconds, cpuSeconds: (user + system) / 1e6 }];
}

/** Answers requests until the input ends. */
export async function serve<Name extends string>(
  commands: Record<Name, (values: never) => Promise<object>>,
): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    console.log(JSON.stringify(await commands[request.command as Name](request.arguments as never)));
  }
}
