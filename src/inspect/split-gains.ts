import { DATA_OPTION_NAMES, type OptionTable, pickOptions } from '../core/options/table.js';
import { checkEach, checkOptions, type FitOptions, refuseOption } from '../core/options.js';
import type { Data } from '../data/input.js';
import { encodeTrainingData } from '../data/training-data.js';
import { gainsJob, IMPURITIES } from '../jobs/classic.js';
import { FEATURE_GAIN } from '../kernel/records.generated.js';
import { runOneJob } from '../kernel/work.js';
import { classicWorkspaceBytes } from '../learn/grow/classic.js';
import { makePlan } from '../learn/plan.js';
import { resolveRecipe } from '../learn/recipe.js';
import { stageSparseColumns } from '../learn/stage/sparse-columns.js';
import { layoutOf, stageData } from '../learn/stage/stage.js';
import { finishInContext } from '../parallel/context.js';

export type GainsOptions = Pick<FitOptions, (typeof DATA_OPTION_NAMES)[number] | 'classWeight'>;
export const GAINS_OPTIONS: OptionTable = pickOptions(...DATA_OPTION_NAMES, 'classWeight');
const OTHER_TASKS = ['targets', 'event', 'exposure'] as const;

/** Entropy is in bits. */
export type Impurities = Readonly<Record<(typeof IMPURITIES)[number], number>>;

export interface FeatureGains {
  readonly feature: string;
  /** The gain of a branch for each category, or of the best cut under each impurity. */
  readonly gain: Impurities;
  /** The entropy of the branches' sizes, where rows that lack the value count as a branch. */
  readonly splitInfo: number;
  /** The gain in entropy over `splitInfo`. */
  readonly gainRatio: number;
  /** For a numeric feature, the cut that gains the most entropy. `splitInfo` is of that cut. */
  readonly threshold: number | null;
  /** Set for dates, whose `threshold` is in milliseconds since 1970. */
  readonly isDate?: true;
  /** Set for times of day and durations, whose `threshold` is in milliseconds. */
  readonly isTime?: true;
}

export interface SplitGains {
  readonly impurity: Impurities;
  /** In the order of the columns. */
  readonly features: FeatureGains[];
  readonly notes: readonly string[];
}

/**
 * Gives what splitting all rows by each feature would gain: the table from which ID3 chooses its root.
 *
 * @param input The rows to learn from: a `Table`, records, columns, a matrix or an Arrow table.
 * @param options The `target`, and the options of `fit` that choose columns and weigh rows.
 */
export function splitGains(input: Data, options: GainsOptions): SplitGains {
  const other = OTHER_TASKS.find((name) => (options as FitOptions | undefined)?.[name] !== undefined);
  if (other) refuseOption(`\`splitGains\` measures the classes of one \`target\`, so it takes no \`${other}\`.`);
  const checked = checkOptions({ ...checkEach<GainsOptions>(options, GAINS_OPTIONS), algorithm: 'id3' });
  return finishInContext({}, function* (context) {
    const data = yield* encodeTrainingData(input, { ...checked, task: 'classification' });
    const { settings } = resolveRecipe(checked, data);

    const fitting = yield* makePlan(
      context,
      yield* stageData(context, data, layoutOf(settings), false, stageSparseColumns),
      settings,
    );
    const featureCount = data.schema.features.length;
    const measured = yield* runOneJob(
      { job: gainsJob, milliseconds: 0, workspaceBytes: classicWorkspaceBytes(fitting, 0) },
      {
        plan: fitting.plan,
        room: 0,
        records: context.region.allocate(featureCount * FEATURE_GAIN.bytes),
        featureCount,
      },
    );
    const byImpurity = (read: (each: (typeof measured)[number]) => number): Impurities =>
      Object.fromEntries(IMPURITIES.map((name, index) => [name, read(measured[index])])) as Impurities;
    const features = data.schema.features.map(({ name, isDate, isTime }, index) => {
      const gain = byImpurity(({ gains }) => gains[index].gain);
      const { splitInformation: splitInfo, threshold } = measured[0].gains[index];
      const gainRatio = splitInfo > 0 ? gain.entropy / splitInfo : 0;
      const cut = {
        threshold: Number.isNaN(threshold) ? null : threshold,
        ...(isDate && { isDate }),
        ...(isTime && { isTime }),
      };
      return { feature: name, gain, splitInfo, gainRatio, ...cut };
    });
    return { impurity: byImpurity(({ impurity }) => impurity), features, notes: data.notes };
  });
}
