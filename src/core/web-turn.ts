import type * as node from './node-turn.js';

/** By a message, since a timer takes 4 ms at least, and in a hidden tab a second. */
export const nextTurn: typeof node.nextTurn = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve(undefined);
    };
    port2.postMessage(0);
  });
