// The types of the record that `predictOne` takes, and of the probabilities that it gives.

import type { Label } from '../core/settings.js';

/** A record has the keys of `Row`. Its values are free, since a number may come as text and any category may be new. */
export type RecordOf<Row> = { readonly [Key in keyof Row]: unknown } | ArrayLike<unknown>;

/** `Given`, if it is `object` or has an index signature, so that its type does not tell its keys. `{}` is neither. */
export type Untyped<Given> = Given &
  (string extends keyof Given
    ? unknown
    : [keyof Given] extends [never]
      ? string extends Given
        ? never
        : unknown
      : never);

/** The keys are the labels, if those are a union of literals. */
export type Probabilities<L extends Label> = Record<
  string extends L ? string : number extends L ? string : bigint extends L ? string : `${L}`,
  number
>;
