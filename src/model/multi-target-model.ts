// The type of a model that was fitted with `targets`. It is a `Model`, whose answers are lists.

import type { PredictOptions, RunOptions } from '../core/options/run.js';
import type { Label } from '../core/settings.js';
import type { Data } from '../data/input.js';
import type { Model, OutOfBag } from './model.js';
import type { RecordOf, Untyped } from './record-types.js';

type TaskOfTargets = 'classification' | 'regression';
type Answers<L, T> = (T extends 'classification' ? L : number)[];

export type MultiTargetPrediction<L, T, Name extends string = string> = T extends 'classification'
  ? { prediction: L[]; probabilities: Record<Name, number> }
  : { prediction: number[]; probabilities?: undefined };

interface MultiTargetMembers<L, T, Row, Name extends string> {
  readonly targets: readonly Name[];
  readonly oob: OutOfBag<Answers<L, T>> | null;
  /** Gives one array for each row, in the order of `targets`. */
  predict(data: Data, options?: PredictOptions): Answers<L, T>[];
  /** Gives what `predict` does, without holding the event loop. */
  predictAsync(data: Data, options?: PredictOptions & RunOptions): Promise<Answers<L, T>[]>;
  /** Gives the `prediction` in the order of `targets`, and for labels each target's probability of `positive`. */
  predictOne<Given extends object = never>(
    record: RecordOf<Row> | Untyped<Given>,
    options?: PredictOptions,
  ): MultiTargetPrediction<L, T, Name>;
}

/** What `fit` gives for `targets`. A loaded model whose `targets` is not null may be cast to it. */
export type MultiTargetModel<
  L extends Label = Label,
  T extends TaskOfTargets = TaskOfTargets,
  Row extends object = object,
  Name extends string = string,
> = MultiTargetMembers<L, T, Row, Name> & Model<L, T, Row>;
