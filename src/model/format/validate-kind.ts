// Checks a model's description of itself. Kernels choose their paths by it, so its parts must fit together.

import { isBetween, isFiniteNumber, isListOf } from '../../core/options/rules.js';
import type { Task } from '../../core/settings.js';
import type { Schema } from '../../data/schema.js';
import {
  BRANCHINGS,
  COMBINATIONS,
  IMPURITIES,
  LINKS,
  type Link,
  leafClasses,
  leafTargets,
  type ModelKind,
  NUMBER_LINKS,
  OUTPUT_KEYS,
  type Output,
  STATISTICS,
  sharesRows,
  sumsTrees,
  TREE_FORM_KEYS,
  type TreeForm,
} from '../kind.js';
import { copyFrozen } from './copy-frozen.js';
import { readChoice, readSection, refuseModel, refuseNewer } from './refusals.js';
import { readCalibration } from './validate-adjustments.js';
import { readSchema } from './validate-schema.js';

/** For each task, the links that each way to combine trees can have. */
const SUPPORTED: Record<Task, Partial<Record<Output['combine'], readonly Link[]>>> = {
  classification: { mean: ['identity'], vote: ['identity'], sum: ['logit', 'softmax', 'one-vs-rest'] },
  regression: { mean: ['identity'], sum: NUMBER_LINKS },
  ranking: { sum: ['identity'] },
  survival: { mean: ['identity'], sum: ['log'] },
  'anomaly-detection': { mean: ['path-length'] },
};

/** Only a regression can do without its role. */
const ROLE_OF_TASK: Partial<Record<Task, string>> = { regression: 'exposure', ranking: 'groups', survival: 'event' };

/** What was learned from held-out rows. Each is for one kind of output. */
function readAdjustments(
  { threshold, calibration, intervals }: Record<string, unknown>,
  task: Task,
  classCount: number,
): Partial<Output> {
  const isAnomaly = task === 'anomaly-detection';
  const stray =
    (threshold !== undefined && !isAnomaly && classCount !== 2 && 'threshold') ||
    (calibration !== undefined && task !== 'classification' && 'calibration') ||
    (intervals !== undefined && task !== 'regression' && 'intervals');
  if (stray) refuseNewer(`the ${stray} for ${task}`);
  if ((isAnomaly || threshold !== undefined) && !isBetween(threshold, 0, 1)) {
    refuseModel(`its ${isAnomaly ? 'anomaly ' : ''}threshold is not a score from 0 to 1`);
  }
  return {
    ...(threshold !== undefined && { threshold: threshold as number }),
    ...(calibration !== undefined && { calibration: readCalibration(calibration, classCount) }),
    ...(intervals !== undefined && { intervals: copyFrozen(intervals, 'intervals') }),
  };
}

function readOutput(value: unknown, { classes, roles, targets }: Schema): Output {
  const output = readSection(value, 'its output', OUTPUT_KEYS);
  const task = readChoice(output.task, 'task', Object.keys(SUPPORTED) as Task[]);
  const combine = readChoice(output.combine, 'way to combine trees', COMBINATIONS);
  const link = readChoice(output.link, 'link', LINKS);
  if ((task === 'classification') !== (classes !== null)) refuseModel(`its classes do not fit its task, ${task}`);
  const role = ROLE_OF_TASK[task];
  if (roles ? `${Object.keys(roles)}` !== role : role && task !== 'regression')
    refuseModel(`its roles do not fit ${task}`);
  if (!SUPPORTED[task][combine]?.includes(link)) refuseNewer(`a ${combine} with the ${link} link for ${task}`);
  const classCount = classes?.length ?? 1;
  if (combine === 'sum' && classes && (link === 'logit') === classCount > 2)
    refuseNewer(`the ${link} link for its classes`);

  const count = targets?.length ?? (link === 'logit' ? 1 : classCount);
  const { baseScores } = output;
  if (!isFiniteNumber(output.count)) refuseModel('it does not count its outputs');
  if (output.count !== count) refuseNewer(`${output.count} outputs for ${task}`);
  if (!isListOf(baseScores, isFiniteNumber) || baseScores.length !== (combine === 'sum' ? count : 0)) {
    refuseModel('its base scores do not fit its outputs');
  }
  const adjustments = readAdjustments(output, task, classCount);
  if (targets && (roles || combine === 'vote' || Object.keys(adjustments).length > 0)) {
    refuseModel('its output does not fit several targets');
  }
  return { task, count, combine, link, baseScores: [...baseScores], ...adjustments };
}

function readTreeForm(value: unknown): TreeForm {
  const { branching, impurity, statistics } = readSection(value, 'the form of its trees', TREE_FORM_KEYS);
  if (!Array.isArray(statistics)) refuseModel('it does not list the statistics of its nodes');
  return {
    branching: readChoice(branching, 'branching', BRANCHINGS),
    impurity: readChoice(impurity, 'impurity', IMPURITIES),
    statistics: Array.from(statistics, (statistic) => readChoice(statistic, 'node statistic', STATISTICS)),
  };
}

function fitsLeaves(kind: ModelKind): boolean {
  const { impurity, statistics } = kind.treeForm;
  const holdsClasses = leafClasses(kind) !== null;
  if (
    sharesRows(kind) &&
    !(
      holdsClasses &&
      kind.output.combine === 'mean' &&
      statistics.includes('samples') &&
      statistics.includes('weights')
    )
  ) {
    return false;
  }
  if (leafTargets(kind)) return impurity === (kind.schema.classes ? 'gini' : 'squared-error');
  if (holdsClasses) return ['gini', 'entropy', 'error'].includes(impurity);
  return sumsTrees(kind) ? impurity === 'gain' : ['squared-error', 'absolute-error', 'poisson'].includes(impurity);
}

export function readKind(header: Record<string, unknown>): ModelKind {
  const schema = readSchema(header.schema);
  const kind = {
    schema,
    unknownCategory: readChoice(header.unknownCategory, 'rule for unknown categories', ['missing', 'error']),
    output: readOutput(header.output, schema),
    treeForm: readTreeForm(header.treeForm),
  };
  return fitsLeaves(kind) ? kind : refuseModel('the form of its trees does not fit its output');
}
