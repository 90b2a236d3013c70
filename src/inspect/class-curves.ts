import { TreefitError } from '../core/errors.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import {
  AREAS,
  type PrecisionRecallCurve,
  precisionRecallCurveOf,
  type RocCurve,
  rocCurveOf,
} from '../metrics/probabilities.js';
import { sweepClass } from '../metrics/sweep.js';
import { type Model, requireSupervised } from '../model/model.js';
import { requireOneTarget } from '../model/several-targets.js';
import type { ModelState } from '../model/state.js';
import { type EvaluateOptions, predictLabelled } from './evaluate.js';

/** One class against the rest. */
export interface ClassCurves<L extends Label = Label> {
  readonly label: L;
  readonly roc: RocCurve;
  readonly rocAuc: number;
  readonly precisionRecall: PrecisionRecallCurve;
  readonly averagePrecision: number;
}

/** `ending` finishes the refusal's sentence. */
export function requireClassifier(model: Model, caller: string, ending: string): ModelState {
  const state = requireOneTarget(requireSupervised(model, caller), `\`${caller}\``);
  if (state.schema.classes) return state;
  throw new TreefitError('WRONG_TASK', `A ${state.output.task} model has no classes${ending}.`);
}

/**
 * Gives the ROC and precision-recall curves of the positive class, or of every class that has rows if none is positive.
 *
 * @param model A classifier.
 * @param data Rows that the model was not trained on, with their true values.
 * @param options `positive`, `sampleWeight`, `dropMissingTarget`, and `target` if it is not the model's own column.
 */
export function classCurves<L extends Label>(model: Model<L>, data: Data, options?: EvaluateOptions): ClassCurves<L>[] {
  const state = requireClassifier(model, 'classCurves', ', and no curves');
  const { outcome, focus } = predictLabelled(state, data, options);
  const curves = (outcome.classes as readonly L[]).flatMap((label, index) => {
    const sweep = (focus === index || focus === 'macro') && sweepClass(outcome, index);
    if (!sweep || sweep.positives === 0 || sweep.negatives === 0) return [];
    return {
      label,
      roc: rocCurveOf(sweep, label),
      rocAuc: AREAS.rocAuc(sweep),
      precisionRecall: precisionRecallCurveOf(sweep, label),
      averagePrecision: AREAS.averagePrecision(sweep),
    };
  });
  if (curves.length > 0) return curves;
  const message = 'A curve needs rows of the positive class and rows of another, and the data does not have both.';
  throw new TreefitError('INVALID_DATA', message);
}
