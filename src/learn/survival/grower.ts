import type { Grower } from '../../jobs/grow.js';
import type { Pointer } from '../../kernel/exports.generated.js';
import { BINARY } from '../../kernel/survival-trees.generated.js';
import { addKernels } from '../../parallel/runtime.js';

export function survivalGrower(plan: Pointer): Grower {
  addKernels(BINARY);
  return { plan, grow: 'growSurvivalTree' };
}
