// What `treefit/predict` predicts with where its size matters less than its speed.

import { compile } from '../kernel/binary.js';
import { BINARY } from '../kernel/inference.generated.js';
import { offerKernels } from '../kernel/local-engine.js';
import { binForest } from './binned-forest.js';
import { offerBinning } from './packed-forest.js';

export function equipSmallEntry(): void {
  offerKernels(() => compile(BINARY, false));
  offerBinning(binForest);
}
