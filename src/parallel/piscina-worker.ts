// The file that Piscina's threads load. It is bundled as CommonJS, which starts sooner.

import type { Assignment } from './pool.js';
import { listTransfers, runAssignment } from './worker.js';

export default function answer(assignment: Assignment): unknown {
  const output = runAssignment(assignment);
  const transfers = [...listTransfers(output)];
  if (transfers.length === 0) return output;
  // Loading it takes longer than a small job does.
  const { move, transferableSymbol, valueSymbol } = require('piscina') as typeof import('piscina');
  return move({ [transferableSymbol]: transfers, [valueSymbol]: output } as never);
}
