// Checks the options of `fit` as far as that is possible without the data.

import { findVariancePower, OBJECTIVES } from '../../objectives/index.js';
import { DEFAULT_ALGORITHM, hasCapability, traitsOf } from '../algorithms.js';
import { CRITERIA, type Task } from '../tasks.js';
import { checkEach, refuseOption } from './check.js';
import { findConflict, listLossesTaking } from './faults.js';
import { findSettingsFault, resolveBootstrap } from './resolve.js';
import { findTargetsFault } from './several-targets.js';
import { OPTION_NAMES, OPTIONS, SETTING_NAMES, type Settings } from './table.js';
import type { CheckedOptions } from './types.js';

/** Gives a copy that holds only the options that are set. */
export function checkOptions(options: unknown): CheckedOptions {
  let checked = checkEach<CheckedOptions>(options, OPTIONS);
  const earlier = checked.warmStart?.options;
  if (earlier) checkWarmStart(checked, earlier);
  const { event, loss, criterion } = checked;
  const task =
    checked.task ??
    (event === undefined ? ((loss && OBJECTIVES[loss].task) ?? (criterion && CRITERIA[criterion].task)) : 'survival');
  // The target's values cannot tell these tasks.
  if (task === 'ranking' || task === 'survival') checked = { ...checked, task };
  // Only boosting ranks, or has a loss and its parameters.
  const hasParameter = OPTION_NAMES.some((name) => checked[name] && listLossesTaking(name).length > 0);
  if (!earlier && (task === 'ranking' || loss || hasParameter))
    checked = { algorithm: 'gradient-boosting', ...checked };
  const algorithm = checked.algorithm ?? earlier?.algorithm ?? DEFAULT_ALGORITHM;
  checkTarget({ ...checked, algorithm });
  checkUntuned(checked);
  const implied = { algorithm, task: impliedTask(checked), bootstrap: resolveBootstrap(checked) };
  const conflict =
    findConflict({ loss: earlier?.loss, ...checked, ...implied }) ??
    findRoleFault({ ...earlier, ...checked, ...implied });
  return conflict ? refuseOption(conflict) : checked;
}

/** Looks at the columns that only some tasks have. A warm start may leave them to its model. */
function findRoleFault(options: CheckedOptions): string | undefined {
  const { task, exposure, event, groups, warmStart } = options;
  if (task === 'ranking' && groups === undefined && !warmStart)
    return "Ranking needs `groups`: name the column of each row's query.";
  if (task === 'survival' && event === undefined && !warmStart) {
    return 'Survival needs `event`: name the column that is true or 1 where the event was observed.';
  }
  if (task !== 'survival' && event !== undefined) return `\`event\` is for survival, and this is ${task}.`;
  if (exposure === undefined) return undefined;
  if (task !== 'regression') return `\`exposure\` is for regression, and this is ${task}.`;
  if (hasCapability(options, 'tuning')) {
    return "`algorithm: 'auto'` cannot take an `exposure`. Use `algorithm: 'gradient-boosting'` or a forest.";
  }
  if (options.keepTargets)
    return '`keepTargets` gives quantiles, which are not in proportion to `exposure`. Leave one out.';
  if ((options.loss ?? options.criterion) && findVariancePower(options) === undefined) {
    return "`exposure` needs `loss: 'poisson'`, `loss: 'tweedie'`, `loss: 'gamma'` or `criterion: 'poisson'`.";
  }
  return undefined;
}

function checkUntuned(options: CheckedOptions): void {
  const { givenSettings } = traitsOf(options);
  const tuned = givenSettings && SETTING_NAMES.find((name) => name in options && !givenSettings.includes(name));
  if (!tuned) return;
  const advice = "Leave it out, or set it with `algorithm: 'gradient-boosting'` or a forest.";
  refuseOption(`\`algorithm: '${options.algorithm}'\` chooses \`${tuned}\` by itself. ${advice}`);
}

function checkTarget(options: CheckedOptions): void {
  const { target, targets, task } = options;
  const fault = findTargetsFault(options);
  if (fault) refuseOption(fault);
  const isSupervised = hasCapability(options, 'supervision');
  if (!isSupervised && target !== undefined) {
    refuseOption('An isolation forest learns without a target. Leave `target` out, and list its column in `ignore`.');
  }
  if (isSupervised && task !== 'anomaly-detection' && target === undefined && !targets) {
    refuseOption('`target` is required: name the column to predict.');
  }
}

/** The task that the options settle, if they do. Otherwise the target's values decide. */
export function impliedTask({
  task,
  criterion,
  loss,
  exposure,
  warmStart,
  algorithm = warmStart?.options.algorithm,
}: CheckedOptions): Task | undefined {
  const { tasks } = traitsOf({ algorithm });
  if (!hasCapability({ algorithm }, 'supervision')) return task ?? tasks[0];
  const conflict = findConflict({ task, criterion, loss });
  if (conflict) refuseOption(conflict);
  const chosen =
    task ??
    (criterion && CRITERIA[criterion].task) ??
    (loss && OBJECTIVES[loss].task) ??
    (exposure !== undefined ? 'regression' : tasks.length === 1 ? tasks[0] : undefined);
  if (warmStart) checkUnchanged('task', chosen, warmStart.options);
  return chosen ?? warmStart?.options.task;
}

function checkWarmStart(options: CheckedOptions, earlier: Settings): void {
  if ([options, earlier].some(({ algorithm }) => algorithm === 'auto')) {
    refuseOption("`warmStart` is not for `algorithm: 'auto'`, which chooses its rounds by itself. Train a new model.");
  }
  if (Object.keys(earlier).length === 0) {
    refuseOption('`warmStart` continues a fit of treefit, and this model has no record of one. Train a new model.');
  }
  const fault = findSettingsFault(earlier);
  if (fault) refuseOption(`\`warmStart\` must be a fitted or loaded model, but its options are not valid: ${fault}`);
  if (!hasCapability(earlier, 'ensemble'))
    refuseOption('`warmStart` adds trees to a forest, and this model is a single tree.');
  checkUnchanged('algorithm', options.algorithm, earlier);
  checkUnchanged('criterion', options.criterion, earlier);
  checkUnchanged('loss', options.loss, earlier);
  if ((options.nEstimators ?? 0) <= earlier.nEstimators) {
    refuseOption(
      `With \`warmStart\`, \`nEstimators\` is the total number of trees. Set it above the ${earlier.nEstimators} that the model has.`,
    );
  }
}

function checkUnchanged(
  name: 'algorithm' | 'task' | 'criterion' | 'loss',
  value: string | null | undefined,
  earlier: Settings,
): void {
  if (!value || value === earlier[name]) return;
  refuseOption(
    `The \`warmStart\` model has \`${name}: '${earlier[name]}'\`, which cannot change to '${value}'. Leave \`${name}\` out.`,
  );
}
