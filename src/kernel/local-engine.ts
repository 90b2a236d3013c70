import { BINARY } from './inference.generated.js';
import { compile } from './instance.js';
import { createEngine, type Engine } from './work.js';

let engine: Engine | undefined;

/** The plain memory in which models answer on the calling thread. */
export function localEngine(): Engine {
  engine ??= createEngine(compile(BINARY), false);
  return engine;
}
