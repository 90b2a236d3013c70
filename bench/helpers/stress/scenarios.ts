import { launchTreefit, startProcess, withProcesses } from '../drivers/process.js';
import type { Figure } from './figure.js';

export const SCENARIO_NAMES = [
  'columns',
  'records',
  'derived',
  'tasks',
  'abort',
  'twenty',
  'small',
  'failures',
  'hosts',
  'memory',
  'models',
] as const;
export type ScenarioName = (typeof SCENARIO_NAMES)[number];

/** In a process of its own, which must then end by itself. */
export function runScenario(name: ScenarioName, scale: number): Promise<Figure[]> {
  const child = startProcess('The stress test', launchTreefit(new URL('driver.ts', import.meta.url)));
  return withProcesses([child], () => child.ask<Figure[]>(name, { scale }));
}
