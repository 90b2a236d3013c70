// Faults are returned as sentences, since the same fault is a bad option in a call and a bad model in a file.
// Option names stand in backticks, by which the command finds them and spells them as flags.

import { type Loss, OBJECTIVES, objectiveOf } from '../../objectives/index.js';
import {
  type Algorithm,
  CAPABILITIES,
  type Capability,
  canBag,
  hasCapability,
  listAlgorithms,
  traitsOf,
} from '../algorithms.js';
import { CRITERIA, listNamesFor, type Task, type TaskTable } from '../tasks.js';
import { OPTION_NAMES, OPTIONS, type OptionName } from './table.js';
import type { CheckedOptions } from './types.js';
import { mentionChoices } from './wording.js';

const isSet = (value: unknown): boolean => value !== undefined && value !== null;

/** A capability that the option needs and the algorithm lacks, if there is one. The option then has a fixed value. */
export function findLackingCapability(name: OptionName, algorithm: Algorithm | undefined): Capability | undefined {
  const needed = Object.keys(OPTIONS[name].fixedWithout ?? {}) as Capability[];
  return needed.find((capability) => !hasCapability({ algorithm }, capability));
}

function findAlgorithmConflict(options: CheckedOptions): string | undefined {
  const { algorithm, task } = options;
  const named = `\`algorithm: '${algorithm}'\``;
  for (const name of OPTION_NAMES) {
    const lacking = isSet(options[name]) && findLackingCapability(name, algorithm);
    if (!lacking || options[name] === OPTIONS[name].fixedWithout?.[lacking]) continue;
    return `\`${name}\` is for ${CAPABILITIES[lacking]}, and ${named} cannot honour it. Leave one of them out.`;
  }
  if (options.classWeight === 'balanced-subsample' && !canBag(options)) {
    return "`classWeight: 'balanced-subsample'` is for forests. Use `classWeight: 'balanced'`.";
  }
  if (options.ccpAlpha === 'cv' && hasCapability(options, 'ensemble')) {
    return `\`ccpAlpha: 'cv'\` is for single trees. For ${named}, give a number, or search a grid of them.`;
  }
  if (task && !traitsOf(options).tasks.includes(task)) {
    if (task === 'regression') {
      return `${named} only classifies. For regression, use \`algorithm: 'cart'\` and a criterion of its own.`;
    }
    const able = listAlgorithms((each) => traitsOf(each).tasks.includes(task));
    return `\`task: '${task}'\` needs ${mentionChoices('algorithm', able)}.`;
  }
  if (options.criterion === 'gain-ratio' && hasCapability(options, 'binarySplits')) {
    const able = listAlgorithms((each) => !hasCapability(each, 'binarySplits'));
    return `\`criterion: 'gain-ratio'\` needs ${mentionChoices('algorithm', able)}.`;
  }
  return undefined;
}

/** The losses that have this option as a parameter. */
export function listLossesTaking(name: OptionName): Loss[] {
  return (Object.keys(OBJECTIVES) as Loss[]).filter((loss) => name in (objectiveOf(loss).parameters ?? {}));
}

function findBoostingConflict(options: CheckedOptions): string | undefined {
  for (const name of OPTION_NAMES.filter((each) => isSet(options[each]))) {
    const takers = listLossesTaking(name);
    if (takers.length === 0 || takers.includes(options.loss as Loss)) continue;
    return `\`${name}\` needs ${mentionChoices('loss', takers.reverse())}.`;
  }
  if (options.earlyStopping === false && options.validation)
    return '`validation` is for early stopping, and `earlyStopping: false` turns that off.';
  return undefined;
}

/** The log-rank test weighs a side by the events that it expects, and has no loss for a held-out row. */
function findLogRankConflict({ monotonic, minWeightFractionLeaf, ccpAlpha }: CheckedOptions): string | undefined {
  if (monotonic) return "In survival, `monotonic` needs `algorithm: 'gradient-boosting'`.";
  if (minWeightFractionLeaf) return '`minWeightFractionLeaf` is not for survival. Use `minSamplesLeaf`.';
  if (ccpAlpha === 'cv') return "`ccpAlpha: 'cv'` is not for survival. Give a number, or search a grid of them.";
  return undefined;
}

/** A criterion or a loss of another task. */
function findTaskConflict(task: Task, option: string, table: TaskTable, value?: string | null): string | undefined {
  if (!value || table[value].task === task || task === 'anomaly-detection') return undefined;
  const names = listNamesFor(table, task).join(', ');
  return `\`${option}: '${value}'\` is not for ${task}. ${names ? `Use one of: ${names}` : 'Leave it out'}.`;
}

/** Looks for options that cannot hold together. Unset ones are taken to fit. */
export function findConflict(options: CheckedOptions): string | undefined {
  const { algorithm, task, criterion, bootstrap, maxSamples, classWeight } = options;
  const conflict =
    (algorithm && findAlgorithmConflict(options)) ||
    (task &&
      (findTaskConflict(task, 'criterion', CRITERIA, criterion) ??
        findTaskConflict(task, 'loss', OBJECTIVES, options.loss))) ||
    (hasCapability(options, 'boosting') && findBoostingConflict(options)) ||
    (task === 'survival' && hasCapability(options, 'independentTrees') && findLogRankConflict(options));
  if (conflict) return conflict;
  if (options.timeOrdered && options.groups !== undefined) {
    return '`timeOrdered` keeps the rows in order, which `groups` would not. Leave one out.';
  }
  if (options.pruning === false && typeof options.confidenceFactor === 'number') {
    return '`confidenceFactor` sets how far C4.5 prunes, and `pruning: false` turns that off. Leave one of them out.';
  }
  if (traitsOf(options).drawsWithoutReplacement) {
    if (maxSamples && maxSamples > 1 && !Number.isInteger(maxSamples)) {
      return `\`algorithm: '${algorithm}'\` draws rows without replacement, so \`maxSamples\` is a share up to 1, or a count.`;
    }
  } else if (bootstrap === false) {
    if (options.oobScore) return '`oobScore` needs `bootstrap: true`: without it no row is out of bag.';
    if (typeof maxSamples === 'number') {
      return '`maxSamples` needs `bootstrap: true`: without it every tree takes every row.';
    }
  }
  if (options.monotonic && criterion === 'absolute-error') {
    return "`monotonic` bounds means, and `criterion: 'absolute-error'` predicts medians. Use another criterion.";
  }
  if (task && task !== 'classification' && (classWeight || options.voting === 'hard')) {
    const option = classWeight ? 'classWeight' : "voting: 'hard'";
    return `\`${option}\` is for classification, and this is ${task}. Leave it out, or set \`task: 'classification'\`.`;
  }
  if (options.keepTargets && task && task !== 'regression' && task !== 'survival') {
    return `\`keepTargets\` is for survival curves and the quantiles of a regression, and this is ${task}. Leave it out.`;
  }
  if (Array.isArray(classWeight) && !classWeight.some((weight) => weight > 0)) {
    return '`classWeight` must give some class a weight above 0.';
  }
  return undefined;
}
