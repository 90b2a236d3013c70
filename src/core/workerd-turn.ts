import type * as node from './node-turn.js';

/** Never waits: all calls share one queue of turns, and workerd forbids a request to wait for another's timer. */
export const nextTurn: typeof node.nextTurn = async () => undefined;
