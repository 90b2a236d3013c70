// The model of one of several targets, for all that takes a model of one.

import { TreefitError } from '../core/errors.js';
import { refuseOption } from '../core/options/check.js';
import type { Label, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import { listNames } from '../data/names.js';
import type { Feature } from '../data/schema.js';
import { sortLabels } from '../data/target.js';
import { sumsTrees } from '../model/kind.js';
import { Model, requireState } from '../model/model.js';
import type { ModelState } from '../model/state.js';
import { addPlaceholders } from '../model/tree/statistics.js';
import { compact, type Tree, treeOfTarget } from '../model/tree/tree.js';
import { execute } from '../parallel/execute.js';

/** A leaf's share of the positive class becomes the weights of both. */
function toClassLeaves(tree: Tree, positive: number): Tree {
  const [classCounts, classes, weights]: number[][] = [[], [], []];
  for (const [leaf, share] of tree.values.entries()) {
    const before = classes.length;
    for (const [label, part] of (positive ? [1 - share, share] : [share, 1 - share]).entries()) {
      if (part <= 0) continue;
      classes.push(label);
      weights.push(Math.max(part * tree.weights[leaf], Number.MIN_VALUE));
    }
    classCounts.push(classes.length - before);
  }
  const lists = { classCounts: compact(classCounts), classes: compact(classes), weights: compact(weights) };
  return { ...tree, ...lists, values: new Uint8Array(), impurities: new Uint8Array() };
}

/** The trees still test every target's means by category, which are now only tables of numbers. */
function forgetTarget(feature: Feature): Feature {
  const { derivation } = feature;
  return derivation?.kind === 'mean' ? { ...feature, derivation: { ...derivation, classes: undefined } } : feature;
}

function narrowState(state: ModelState, place: number): ModelState {
  const { schema: whole, output, trees, treeForm } = state;
  const { targets = [], ...others } = whole;
  // The classes of one target are sorted, so the positive one may come to be first.
  const classes = whole.classes && sortLabels(whole.classes);
  const positive = Number(classes?.[1] === whole.classes?.[1]);
  const features = whole.features.map(forgetTarget);
  const schema = { ...others, target: targets[place], features, ...(classes && { classes, positive }) };
  // The scores and the record of the fit are of all the targets.
  const narrowed = { ...state, schema, oob: null, validation: null, origin: null };
  if (sumsTrees(state)) {
    const turn = (score: number): number => (positive ? score : 0 - score);
    const own = trees
      .filter((_, tree) => tree % targets.length === place)
      .map((tree) => ({ ...tree, values: compact(new Float64Array(tree.values).map(turn)) }));
    return { ...narrowed, output: { ...output, count: 1, baseScores: [turn(output.baseScores[place])] }, trees: own };
  }
  const own = trees.map((tree) => treeOfTarget(tree, place));
  if (schema.classes)
    return { ...narrowed, output: { ...output, count: 2 }, trees: own.map((tree) => toClassLeaves(tree, positive)) };
  // A leaf keeps only the mean of the targets' impurities.
  const statistics = treeForm.statistics.filter((name) => name !== 'impurities');
  const kind = { ...narrowed, output: { ...output, count: 1 }, treeForm: { ...treeForm, statistics } };
  return { ...kind, trees: own.map((tree) => addPlaceholders(kind, { ...tree, values: compact(tree.values) })) };
}

/**
 * Gives an ordinary model that predicts one of a model's `targets` as that model does. It can be exported to ONNX,
 * calibrated and reported on, but has no record of a fit, and so no out-of-bag figures.
 *
 * @param model A model that was fitted with `targets`.
 * @param target The name of one of them.
 * @example
 * const both = fitSync({ x: [1, 2], low: [0.5, 1.5], high: [2.5, 7.5] }, { targets: ['low', 'high'], algorithm: 'cart' });
 * selectTarget(both, 'high').predictOne({ x: 2 }).prediction; // => 7.5
 */
export function selectTarget<L extends Label, T extends Task, Row extends object>(
  model: Model<L, T, Row>,
  target: string,
): Model<L, T, Row> {
  const state = requireState(model, 'selectTarget');
  const { targets } = state.schema;
  if (!targets)
    throw new TreefitError('WRONG_TASK', 'This model was not fitted with `targets`, so it has none to select.');
  if (!targets.includes(target))
    refuseOption(`The model has no target ${showValue(target)}. Its targets are ${listNames(targets)}.`);
  return new Model(narrowState(state, targets.indexOf(target)), execute);
}
