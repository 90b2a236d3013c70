// In a page, `treefit/predict` does without shortcuts.ts, and yields to the main entry's kernels.

import { compile } from '../../kernel/binary.js';
import { BINARY } from '../../kernel/compact.generated.js';
import { offerFallbackKernels } from '../../kernel/local-engine.js';

export function equipSmallEntry(): void {
  offerFallbackKernels(() => compile(BINARY, false));
}
