// What some models hold beside their trees: a survival's curves, and the targets of `keepTargets`.

import type { Work } from '../kernel/work.js';
import type { KeptTargets } from '../model/kept-targets.js';
import type { ModelState } from '../model/state.js';
import type { SurvivalCurves } from '../model/survival-curves.js';
import type { Tree } from '../model/tree/tree.js';
import { loadExtension } from './extensions/node-load.js';
import { growTrees } from './grow/trees.js';
import type { Fitting } from './plan.js';

function* estimateCurves(fitting: Fitting, trees: readonly Tree[], hasSameDraws: boolean): Work<SurvivalCurves> {
  if (!fitting.expectedEvents) return yield* (yield* loadExtension('boosting')).estimateHazard(fitting, trees);
  return yield* (yield* loadExtension('refits')).estimateRiskGroups(fitting, trees, hasSameDraws);
}

function* keepAndCalibrate(fitting: Fitting, trees: readonly Tree[], ccpAlpha: number): Work<KeptTargets> {
  const { keepTargets, calibrateQuantiles } = yield* loadExtension('refits');
  return {
    ...(yield* keepTargets(fitting, trees)),
    calibration: fitting.data.events ? undefined : yield* calibrateQuantiles(growTrees, fitting, ccpAlpha),
  };
}

export function* learnExtras(
  fitting: Fitting,
  trees: readonly Tree[],
  { ccpAlpha, hasSameDraws }: { ccpAlpha: number; hasSameDraws: boolean },
): Work<Pick<ModelState, 'survival' | 'kept'>> {
  return {
    ...(fitting.data.events && { survival: yield* estimateCurves(fitting, trees, hasSameDraws) }),
    ...(fitting.settings.keepTargets && { kept: yield* keepAndCalibrate(fitting, trees, ccpAlpha) }),
  };
}
