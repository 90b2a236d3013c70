import { sum } from 'd3-array';
import { TreefitError } from '../../core/errors.js';
import { OPTIONS, type OptionTable, WATCH_OPTIONS } from '../../core/options/table.js';
import { checkEach, refuseOption, type WatchOptions } from '../../core/options.js';
import type { Settings } from '../../core/settings.js';
import type { Data } from '../../data/input.js';
import { columnsOf } from '../../features/columns.js';
import { EVALUATE_OPTIONS, type EvaluateOptions } from '../../inspect/evaluate.js';
import { measureOverlap } from '../../inspect/overlap.js';
import { RANKING_HELP } from '../../inspect/rank-features.js';
import { BAG_OPTIONS, type BagOptions, recogniseRows } from '../../inspect/restage.js';
import type { Work } from '../../kernel/work.js';
import { encodeLabelledRows } from '../../learn/rows/labelled-rows.js';
import { resolveFocus } from '../../metrics/averaging.js';
import {
  METRICS,
  type MetricName,
  resolveScorer,
  SCORING_OPTIONS,
  type Scorer,
  type Scoring,
} from '../../metrics/scoring.js';
import { type Model, requireState } from '../../model/model.js';
import { requireOneTarget } from '../../model/several-targets.js';
import type { ModelState } from '../../model/state.js';
import type { Tree } from '../../model/tree/tree.js';
import { executeInContext } from '../../parallel/context.js';
import { count } from '../figures.js';
import { CHART_OPTIONS } from '../options.js';
import { toSvg } from '../tree-svg.js';
import { showName } from '../wording.js';
import { describeAnomalies, rankByEffects, scoreRows } from './anomalies.js';
import { describeData } from './columns.js';
import { describeDependence, describeEffects, findEffects } from './effects.js';
import {
  banner,
  type Content,
  facts,
  figure,
  html,
  type Markup,
  paragraph,
  section,
  WIDEST_PICTURE,
  widthOf,
  writePage,
} from './html.js';
import { describeImportances, rankFeatures } from './importance.js';
import { describeScores } from './scores.js';
import { drawRows, type Subject } from './subject.js';

export interface ReportOptions extends EvaluateOptions, BagOptions, WatchOptions {
  /** The page's heading. Default: names the target. */
  readonly title?: string;
  /** The score that features are ranked by. Default: log loss after calibration, or RMSE. */
  readonly scoring?: Scoring;
  /** Of the samples of rows, and the shuffles. Default: 0. */
  readonly seed?: number;
}

export const REPORT_OPTIONS: OptionTable = {
  title: { ...CHART_OPTIONS.title, help: "The page's heading. Default: names the target." },
  ...EVALUATE_OPTIONS,
  scoring: { ...SCORING_OPTIONS.scoring, help: RANKING_HELP },
  groups: BAG_OPTIONS.groups,
  seed: { ...OPTIONS.seed, help: 'The seed of the samples of rows, and of the shuffles. Default: 0.' },
  ...WATCH_OPTIONS,
};

const MOST_DRAWN_NODES = 31;
const WIDEST_LEVEL = 8;

function summarize({ algorithm, task: kind }: Model, { state: { schema, trees }, rows }: Subject): Markup {
  const task = schema.classes
    ? `classification into ${count(schema.classes.length, 'class', 'classes')}`
    : kind.replace('-', ' ');
  const leaves = count(
    sum(trees, ({ samples }) => samples.length),
    'leaf',
    'leaves',
  );
  const model = `${algorithm}, ${count(trees.length, 'tree')}, ${leaves}`;
  return paragraph(
    `Model: ${model}; ${task} from ${count(columnsOf(schema).length, 'feature')}.`,
    `Data: ${count(rows.rowCount, 'row')}.`,
  );
}

/** How far the scores can be trusted. */
function* describeBasis({ state, rows, training }: Subject): Work<Markup> {
  if (training) {
    const rest =
      'So scores are out of bag: a row is judged only by the trees that never saw it, which is a fair estimate for new rows of the same kind.';
    return banner('note', 'This is the training data.', rest);
  }
  const harm = 'the scores are too good, often by far, and noise looks important.';
  const { verdict, warning } = yield* measureOverlap(state, rows);
  if (warning) return banner('warning', warning, `On its training data, ${harm}`);
  return verdict === 'new'
    ? banner('note', 'These rows look new to the model.', 'The scores should hold for more rows of the same kind.')
    : banner(
        'note',
        'The scores hold only if these rows are new to the model,',
        `and this page cannot tell whether they are. On rows that it was trained on, ${harm}`,
      );
}

/** As many whole levels as stay readable. Nodes are in order of level. */
function chooseDepth({ childCounts }: Tree): number {
  for (let depth = 0, start = 0, end = 1; ; depth++) {
    const width = sum(childCounts.subarray(start, end));
    if (width === 0 || width > (depth === 0 ? MOST_DRAWN_NODES : WIDEST_LEVEL) || end + width > MOST_DRAWN_NODES)
      return depth;
    [start, end] = [end, end + width];
  }
}

/** Long names make a tree wide, so it loses levels until it fits a laptop. */
function drawTree(model: Model, tree: Tree): string {
  for (let maxDepth = chooseDepth(tree); ; maxDepth--) {
    const svg = toSvg(model, { maxDepth });
    if (maxDepth <= 1 || widthOf(svg) <= WIDEST_PICTURE) return svg;
  }
}

function describeModel(model: Model, { trees, notes }: ModelState): Content {
  const pairs = Object.entries(model.options).flatMap(([name, value]): [string, string][] =>
    value === null ? [] : [[name, showName(typeof value === 'object' ? JSON.stringify(value) : value)]],
  );
  return [
    section(trees.length > 1 ? 'The first tree' : 'The tree', figure(drawTree(model, trees[0]))),
    pairs.length + notes.length > 0 &&
      section(
        'Training',
        facts('settings', pairs),
        notes.length > 0 && html`<ul>${notes.map((note) => html`<li>${showName(note)}</li>`)}</ul>\n`,
      ),
  ];
}

function* describeSupervised(subject: Subject, scorer?: Scorer): Work<Content> {
  const opening = [yield* describeBasis(subject), yield* describeScores(subject)];
  const ranking = yield* rankFeatures(subject, scorer);
  return [
    opening,
    describeImportances(subject, ranking),
    describeEffects(subject, yield* findEffects(subject)),
    yield* describeDependence(subject, ranking.importances),
    yield* describeData(subject, ranking.importances),
  ];
}

function* describeIsolation(subject: Subject): Work<Content> {
  const effects = yield* findEffects(subject);
  const importances = rankByEffects(subject, effects);
  return [
    yield* describeAnomalies(subject),
    describeEffects(subject, effects),
    yield* describeDependence(subject, importances),
    yield* describeData(subject, importances),
  ];
}

/** `positive` picks the class of the charts too, so a score of no single class must not refuse it. */
function chooseScorer(
  { schema }: ModelState,
  settings: Settings,
  { scoring, positive }: ReportOptions,
): Scorer | undefined {
  if (scoring === undefined) return undefined;
  const plain = resolveScorer(scoring, schema, undefined, [settings]);
  const isOfOneClass = typeof scoring === 'function' || METRICS[plain.name as MetricName]?.averages;
  return isOfOneClass ? resolveScorer(scoring, schema, positive) : plain;
}

/**
 * Writes one HTML page about a model: its scores, importances, SHAP values and partial dependence. The page needs no
 * network and no script.
 *
 * @param model A fitted or loaded model.
 * @param data Rows with their true values: held-out ones, or a random forest's own training data. An isolation
 *   forest takes any rows.
 * @param options Those of `evaluate`, with `title`, `scoring` and `seed`.
 * @example
 * const page = await toHtmlReport(model, table, { title: 'Who earns more' });
 */
export async function toHtmlReport(model: Model, data: Data, options?: ReportOptions): Promise<string> {
  const state = requireOneTarget(requireState(model, 'toHtmlReport'), 'The report');
  if (state.schema.roles) {
    const kind = state.output.task === 'regression' ? 'with an `exposure`' : `for ${state.output.task}`;
    throw new TreefitError('WRONG_TASK', `There is no report of a model ${kind}. Use \`evaluate\`, and the charts.`);
  }
  const checked = checkEach<ReportOptions>(options, REPORT_OPTIONS);
  const isIsolation = state.output.task === 'anomaly-detection';
  const stray = isIsolation && [...Object.keys(EVALUATE_OPTIONS), 'scoring', 'groups'].find((name) => name in checked);
  if (stray) refuseOption(`\`${stray}\` needs a model with a target, and an isolation forest has none.`);
  const { target } = state.schema;
  const heading = isIsolation ? 'Anomalies' : target === null ? 'Model report' : `Predicting ${showName(target)}`;
  const { positive, seed = 0, title = heading } = checked;
  const focus = resolveFocus(state.schema, positive);
  const scorer = chooseScorer(state, model.options, checked);
  return executeInContext(checked, function* (context) {
    const rows = yield* isIsolation
      ? scoreRows(context, state, data)
      : encodeLabelledRows(state, data, checked, state.origin?.groupColumn);
    const training = isIsolation || state.oob?.score === null ? null : yield* recogniseRows(context, state, rows);
    const drawn = drawRows(rows.rowCount, seed);
    const subject = { context, state, settings: model.options, rows, training, focus, seed, drawn };
    return writePage(title, [
      summarize(model, subject),
      yield* isIsolation ? describeIsolation(subject) : describeSupervised(subject, scorer),
      describeModel(model, state),
    ]);
  });
}
