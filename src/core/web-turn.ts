import type * as node from './node-turn.js';

/** Nothing else refers to a channel that is in use, so an engine might collect it before its message arrives. */
const waiting = new Set<MessageChannel>();

/** Waits for a message, since a timer takes at least 4 ms, and a second in a hidden tab. */
export const nextTurn: typeof node.nextTurn = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    const { port1, port2 } = channel;
    waiting.add(channel);
    port1.onmessage = () => {
      waiting.delete(channel);
      port1.close();
      resolve(undefined);
    };
    port2.postMessage(0);
  });
