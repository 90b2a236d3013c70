import { TreefitError } from '../core/errors.js';
import { checkAgainst } from '../core/options/check.js';
import { PREDICT_OPTIONS, type PredictOptions, RUN_OPTIONS, type RunOptions } from '../core/options/run.js';
import type { Algorithm, Label, Settings, Task } from '../core/settings.js';
import { showValue } from '../core/show-value.js';
import type { Data } from '../data/input.js';
import { columnsOf } from '../features/columns.js';
import { localEngine } from '../kernel/local-engine.js';
import { type Engine, finishWork, type Work } from '../kernel/work.js';
import { encodeModel } from './format/file.js';
import { type ModelJson, modelToJson } from './format/json.js';
import { forestImportances, type Importance } from './importances.js';
import { sharesRows, sumsTrees } from './kind.js';
import { createRecordPredictor } from './predict/predict-record.js';
import { predictRows, type Reading } from './predict/predict-rows.js';
import { decide, decideRows, probabilitiesOf, rawScoresOf, writeProbabilities } from './predict/totals.js';
import { walker } from './predict/walker.js';
import type { Probabilities, RecordOf, Untyped } from './record-types.js';
import { answerTargets } from './several-targets.js';
import type { ModelState, OutOfBagScore, Validation } from './state.js';
import { TreeView } from './tree/tree-view.js';

export type Predictions<L extends Label, T extends Task> = T extends 'classification' ? L[] : Float64Array;
export type Prediction<L extends Label, T extends Task> = T extends 'classification'
  ? { prediction: L; probabilities: Probabilities<L> }
  : { prediction: number; probabilities?: undefined };

export interface OutOfBag<Value> extends OutOfBagScore {
  /** One for each input row, null where no tree left the row out. Only on a freshly fitted model. */
  readonly predictions?: readonly (Value | null)[];
}

export type { ModelSource } from './format/read.js';

/** @internal Runs work without holding the event loop. */
export type Execute = <Result>(start: (engine: Engine) => Work<Result>, options: RunOptions) => Promise<Result>;

type UnknownCategory = ModelState['unknownCategory'];

function readRule(options: unknown): UnknownCategory | undefined {
  return options === undefined ? options : checkAgainst<PredictOptions>(options, PREDICT_OPTIONS, {}).unknownCategory;
}

/** For a model that does not say where it came from: the algorithm that would give trees of its kind. */
function nearestAlgorithm(state: ModelState): Algorithm {
  if (state.output.task === 'anomaly-detection') return 'isolation-forest';
  if (sumsTrees(state)) return 'gradient-boosting';
  if (sharesRows(state)) return state.treeForm.branching === 'multiway' ? 'id3' : 'c4.5';
  return state.trees.length === 1 ? 'cart' : 'random-forest';
}

/** A fitted tree, forest or boosted model. `L` is the type of a class label, and `Row` has the keys of a record. */
export class Model<L extends Label = Label, T extends Task = Task, Row extends object = object> {
  /** Whether the model classifies, predicts numbers, ranks, predicts survival or detects anomalies. */
  readonly task: T;
  /** How the trees were grown, such as `'random-forest'`. */
  readonly algorithm: Algorithm;
  /** The columns that it predicts, if it was fitted with `targets`. It is then a `MultiTargetModel`. Otherwise null. */
  readonly targets: readonly string[] | null;
  /** Sorted, but with `targets` the positive class is second. Empty for regression. */
  readonly classes: readonly L[];
  /** With two classes, the one that metrics score by default: true, 1 or yes, or else the rarer in training. */
  readonly positive: L | null;
  /** The names of the columns that the model reads, in its own order. */
  readonly features: readonly string[];
  /** The options that shaped the model, with defaults filled in. Empty if its file has no record of them. */
  readonly options: Settings;
  /** What was decided about the data, such as a column left out. */
  readonly notes: readonly string[];
  /** The JSON that was given to `fit` as `metadata`, or null. */
  readonly metadata: unknown;
  /** Null without a bootstrap, or with `oobScore: false`. */
  readonly oob: OutOfBag<T extends 'regression' ? number : L> | null;
  /** The fit's estimate of its score on new rows, beside that of always guessing. Null if it made none. */
  readonly validation: Validation | null;
  /** With two classes, the least probability at which `positive` is predicted. `chooseThreshold` moves it from 0.5. */
  readonly threshold: number | null;
  /** The score above which an isolation forest counts a row as an anomaly. */
  readonly anomalyThreshold: T extends 'anomaly-detection' ? number : null;

  readonly #state: ModelState;
  readonly #execute: Execute;
  readonly #recordPredictors: Partial<Record<UnknownCategory, (record: object) => Float64Array>> = {};
  #noProbabilities: Record<string, number> | undefined;
  #importances: readonly Importance[] | undefined;
  #trees: readonly TreeView[] | undefined;

  /** @internal */
  constructor(
    state: ModelState,
    execute: Execute,
    listPredictions?: () => readonly (Label | Label[] | null)[],
    unsavedNotes: Iterable<string> = [],
  ) {
    this.#state = state;
    this.#execute = execute;
    this.task = state.output.task as T;
    this.options = (state.origin?.settings ?? Object.freeze({})) as unknown as Settings;
    this.algorithm = typeof this.options.algorithm === 'string' ? this.options.algorithm : nearestAlgorithm(state);
    this.targets = Object.freeze(state.schema.targets) ?? null;
    this.classes = Object.freeze([...(state.schema.classes ?? [])]) as readonly L[];
    this.positive = state.schema.positive === undefined ? null : this.classes[state.schema.positive];
    this.features = Object.freeze(columnsOf(state.schema).map(({ name }) => name));
    this.notes = Object.freeze([...state.notes, ...unsavedNotes]);
    this.metadata = state.metadata ?? null;
    const perRow = listPredictions && { predictions: { get: listPredictions, enumerable: true } };
    this.oob = state.oob && Object.freeze(Object.defineProperties({ ...state.oob }, perRow ?? {}));
    this.validation = state.validation ? Object.freeze({ ...state.validation }) : null;
    const { task, threshold } = state.output;
    this.threshold = this.classes.length === 2 ? (threshold ?? 0.5) : null;
    this.anomalyThreshold = (task === 'anomaly-detection' ? threshold : null) as typeof this.anomalyThreshold;
    Object.freeze(this);
  }

  /** @internal */
  static stateOf(model: object): ModelState | undefined {
    return #state in model ? model.#state : undefined;
  }

  /** Each feature's share of the fall in impurity, largest first. */
  get importances(): readonly Importance[] {
    this.#importances ??= forestImportances(this.#state);
    return this.#importances;
  }

  /** Read-only views of the trees, from which their nodes can be walked. */
  get trees(): readonly TreeView[] {
    this.#trees ??= Object.freeze(this.#state.trees.map((tree) => new TreeView(this.#state, tree)));
    return this.#trees;
  }

  /**
   * Predicts every row, on the calling thread. Columns are matched by name, and others are ignored.
   *
   * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
   * @param options `unknownCategory`.
   * @returns Labels, or a `Float64Array` of numbers. An isolation forest gives scores from 0 to 1, higher for stranger
   *   rows. With `targets`, one array for each row, in their order.
   * @example
   * model.predict([{ age: 60, job: 'clerk', hours: null }]); // => ['>50K']
   */
  predict(data: Data, options?: PredictOptions): Predictions<L, T> {
    return finishWork(localEngine(), this.#predictions(localEngine(), data, readRule(options)));
  }

  /**
   * Gives each row's class probabilities, on the calling thread.
   *
   * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
   * @param options `unknownCategory`.
   * @returns One array for each row, in the order of `classes`. With `targets`, each one's probability of `positive`.
   * @example
   * const [probabilities] = model.predictProba([{ age: 60, job: 'clerk', hours: null }]);
   * probabilities[model.classes.indexOf('>50K')] > 0.5; // => true
   */
  predictProba(data: Data, options?: PredictOptions): number[][] {
    return finishWork(localEngine(), this.#probabilities(localEngine(), data, readRule(options)));
  }

  /**
   * Gives what the trees add up to, for each row. In a boosted model these are the scores before the loss turns them
   * into predictions: one for each class, or one for two classes or for regression.
   *
   * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
   * @param options `unknownCategory`.
   */
  predictRaw(data: Data, options?: PredictOptions): number[][] {
    const work = this.#lists(
      localEngine(),
      data,
      (totals, row) => rawScoresOf(totals, row, this.#state),
      readRule(options),
    );
    return finishWork(localEngine(), work);
  }

  /**
   * Gives what `predict` does, without holding the event loop. The main entry uses worker threads for it.
   *
   * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
   * @param options `unknownCategory`, `threads` and `signal`.
   */
  async predictAsync(data: Data, options?: PredictOptions & RunOptions): Promise<Predictions<L, T>> {
    return this.#run(options, (engine, rule) => this.#predictions(engine, data, rule));
  }

  /**
   * Gives what `predictProba` does, without holding the event loop. The main entry uses worker threads for it.
   *
   * @param data Rows that have the model's features: a `Table`, records, columns, a matrix or an Arrow table.
   * @param options `unknownCategory`, `threads` and `signal`.
   */
  async predictProbaAsync(data: Data, options?: PredictOptions & RunOptions): Promise<number[][]> {
    return this.#run(options, (engine, rule) => this.#probabilities(engine, data, rule));
  }

  /**
   * Predicts one row, with the least delay.
   *
   * @param record A record, or one row of a matrix. Every feature must be present: null says missing.
   * @param options `unknownCategory`.
   * @returns The `prediction`, and for classes their `probabilities` by label.
   * @example
   * model.predictOne({ age: 60, job: 'clerk', hours: null }).prediction; // => '>50K'
   */
  predictOne<Given extends object = never>(
    record: RecordOf<Row> | Untyped<Given>,
    options?: PredictOptions,
  ): Prediction<L, T> {
    if (this.#state.schema.roles?.exposure) {
      return { prediction: this.predict([record] as Data, options)[0] } as Prediction<L, T>;
    }
    const rule = readRule(options) ?? this.#state.unknownCategory;
    this.#recordPredictors[rule] ??= createRecordPredictor(this.#state, rule);
    const totals = this.#recordPredictors[rule](record as object);

    const { schema } = this.#state;
    const { classes, targets } = schema;
    if (targets) {
      const values = probabilitiesOf(totals, 0, this.#state);
      const byName = classes && {
        probabilities: Object.fromEntries(targets.map((name, index) => [name, values[index]])),
      };
      return { prediction: answerTargets(values, schema), ...byName } as unknown as Prediction<L, T>;
    }
    const decision = decide(totals, 0, this.#state);
    if (!classes) return { prediction: decision } as Prediction<L, T>;
    // Copying an object that has the keys already is quick, and keeps a class named __proto__ an ordinary key.
    this.#noProbabilities ??= Object.fromEntries(classes.map((label) => [label, Number.NaN]));
    const probabilities = { ...this.#noProbabilities };
    writeProbabilities(totals, 0, this.#state, totals);
    for (let index = 0; index < classes.length; index++) probabilities[classes[index] as string] = totals[index];
    return { prediction: classes[decision], probabilities } as Prediction<L, T>;
  }

  /** Gives the model in its binary form, which `load` opens. */
  toBytes(): Uint8Array {
    return encodeModel(this.#state);
  }

  /** Gives the model in its JSON form, which `JSON.stringify` writes and `load` opens. */
  toJSON(): ModelJson {
    return modelToJson(this.#state);
  }

  #run<Result>(options: unknown, start: (engine: Engine, rule?: UnknownCategory) => Work<Result>): Promise<Result> {
    const { unknownCategory, ...others } = checkAgainst<PredictOptions & RunOptions>(
      options,
      { ...PREDICT_OPTIONS, ...RUN_OPTIONS },
      { threads: 'nJobs' },
    );
    return this.#execute((engine) => start(engine, unknownCategory), others);
  }

  #predictions(engine: Engine, data: Data, rule?: UnknownCategory): Work<Predictions<L, T>> {
    const state = this.#state;
    const { classes, targets } = state.schema;
    if (targets) {
      const answer = (totals: Float64Array, row: number): Label[] =>
        answerTargets(probabilitiesOf(totals, row, state), state.schema);
      return this.#lists(engine, data, answer, rule) as Work<never>;
    }
    return predictRows<Label, Label[] | Float64Array>(
      engine,
      this.#state,
      data,
      {
        createList: (rowCount) => (classes ? new Array(rowCount) : new Float64Array(rowCount)),
        read: (totals, row, exposure) => decide(totals, row, state) * exposure,
        readAll(totals, count, list, start) {
          const decisions = classes ? new Float64Array(count) : (list as Float64Array).subarray(start, start + count);
          decideRows(totals, 0, state, decisions);
          if (classes) for (let row = 0; row < count; row++) list[start + row] = classes[decisions[row] | 0];
        },
      },
      rule,
    ) as Work<Predictions<L, T>>;
  }

  #probabilities(engine: Engine, data: Data, rule?: UnknownCategory): Work<number[][]> {
    if (this.classes.length === 0) {
      const kind = this.task === 'anomaly-detection' ? 'An isolation forest' : `A ${this.task} model`;
      throw new TreefitError('WRONG_TASK', `${kind} has no class probabilities. Use \`predict\`.`);
    }
    const state = this.#state;
    const readAll = walker.createPairReader?.(state);
    return this.#lists(engine, data, (totals, row) => probabilitiesOf(totals, row, state), rule, readAll);
  }

  /** One array for each row. */
  #lists<Item>(
    engine: Engine,
    data: Data,
    read: (totals: Float64Array, row: number) => Item[],
    rule?: UnknownCategory,
    readAll?: Reading<Item[], Item[][]>['readAll'],
  ): Work<Item[][]> {
    return predictRows<Item[], Item[][]>(
      engine,
      this.#state,
      data,
      { createList: (rowCount) => new Array(rowCount), read, readAll },
      rule,
    );
  }
}

/** @internal For functions that take a model first. */
export function requireState(model: unknown, caller: string): ModelState {
  const state = typeof model === 'object' && model !== null ? Model.stateOf(model) : undefined;
  if (state) return state;
  const found = model instanceof Promise ? 'a promise: `await` it first' : showValue(model);
  throw new TreefitError('INVALID_MODEL', `\`${caller}\` takes a fitted or loaded model first, but this is ${found}.`);
}

/** @internal */
export function refuseAnomalyTask(subject: string): never {
  const advice = 'To judge its scores against known anomalies, use `rocAuc`.';
  throw new TreefitError('WRONG_TASK', `${subject} needs a target, and an isolation forest has none. ${advice}`);
}

/** @internal For functions that take only a model that learned a target. */
export function requireSupervised(model: unknown, caller: string): ModelState {
  const state = requireState(model, caller);
  return state.output.task === 'anomaly-detection' ? refuseAnomalyTask(`\`${caller}\``) : state;
}
