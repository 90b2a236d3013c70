import type { Label } from '../core/settings.js';
import type { CodedText } from './codes.js';
import type { NumberArray } from './number-array.js';
import type { FeatureCells } from './sparse-cells.js';
import type { Reading } from './text/written-number.js';

export interface Feature extends Omit<Reading, 'refusesDates'> {
  readonly name: string;
  /** Sorted; category `i` has code `i + 1`, and code 0 is missing. Null for a numeric feature. */
  readonly categories: readonly string[] | null;
  /** Its numbers are milliseconds since 1970, and are shown as dates. */
  readonly isDate?: true;
  /** Its plain numbers may have been milliseconds since 1970, so a date may be given for it. */
  readonly takesDates?: true;
  /** Numbers such as -999 that the training file was told are missing, and so are missing later too. */
  readonly missing?: readonly number[];
  /** Numbers up to this size are missing too, as under LightGBM's `zero_as_missing`. It comes with `missing`. */
  readonly zeroWithin?: number;
  /** Its categories are another library's codes, and the last stands for every whole number that is not listed. */
  readonly isCoded?: true;
  /** Training read `1.234` as thousands, so a later file must say which it means. */
  readonly groupsByPoint?: true;
  /** It had no values in training, so whatever it holds later counts as missing. */
  readonly isEmpty?: true;
  /** Free text, whose words are features. Without `categories`, none of its texts is kept, and its own value is NaN. */
  readonly isText?: true;
  /** Set on every feature of a schema that has `columns`. */
  readonly derivation?: Derivation;
}

export type CalendarPart = 'month' | 'day' | 'day of year' | 'weekday' | 'hour';

/** How many training rows had a category, or what their mean target was. Several sources make a combination. */
export interface CategoryStatistic {
  readonly kind: 'count' | 'mean';
  readonly sources: readonly number[];
  /** In classification, the mean is the share of these classes. With several targets, it is of the one at this index. */
  readonly classes?: readonly number[];
  /** The combinations that training met, as src/features/slots.ts numbers them. */
  readonly keys?: Table;
  /** Indexed by a category's code, or by a combination's slot. */
  readonly table: Table;
}

type Table = Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array;

/** How a feature is made from the columns whose indexes are `sources`. A constant stands for a column of no use. */
export type Derivation =
  | CategoryStatistic
  | { readonly kind: 'column' | 'constant'; readonly sources: readonly number[] }
  | { readonly kind: 'calendar'; readonly sources: readonly number[]; readonly part: CalendarPart }
  | { readonly kind: 'word'; readonly sources: readonly number[]; readonly word: string };

export const ROLES = ['exposure', 'groups', 'event'] as const;

/** The columns that the task needs beside the target, or null for one that came as an array. `groups` are a ranking's queries. */
export type Roles = { readonly [Role in (typeof ROLES)[number]]?: string | null };

/** How a model reads data. It is saved with the model. */
export interface Schema {
  /** What the trees test. */
  readonly features: readonly Feature[];
  /** The user's columns, if the features are derived from them. Otherwise the features are the columns. */
  readonly columns?: readonly Feature[];
  /** The target's column, or null when the labels came as an array, or there are `targets`. */
  readonly target: string | null;
  /** The columns of several targets. They are all numbers, or all have the same two `classes`, the second positive. */
  readonly targets?: readonly string[];
  readonly roles?: Roles;
  /** Sorted, and all of one type. Null for regression. */
  readonly classes: readonly Label[] | null;
  /** Of two classes: the index of the one that scores are of by default. Folds and warm starts keep it. */
  readonly positive?: number;
  /** The names of a training matrix's columns, used or not, so that a matrix of that width can be predicted. */
  readonly matrixNames: readonly string[] | null;
  /** It was trained on sparse columns, so a key that a record lacks is 0. */
  readonly isSparse?: true;
  /** It was trained on a libsvm file whose indexes counted from this. */
  readonly firstIndex?: number;
}

export type { FeatureCells, NumberArray };

/** A matrix of compressed sparse rows, as SciPy's CSR. A cell that is absent is 0. */
export interface SparseMatrix {
  /** Where each row's cells start in `indices` and `data`, and last where they all end. */
  readonly indptr: ArrayLike<number | bigint>;
  /** Each cell's column, counted from 0. They ascend within a row. */
  readonly indices: ArrayLike<number | bigint>;
  /** Each cell's value. NaN or null is missing. */
  readonly data: ArrayLike<number | bigint | null>;
  /** The numbers of rows and of columns. */
  readonly shape: ArrayLike<number>;
}

/**
 * One array per feature of a schema. A numeric feature holds its values, with NaN for missing, and may be the caller's
 * own array. A categorical feature holds codes, in the narrowest of `Uint8Array`, `Uint16Array` and `Uint32Array`.
 */
export interface EncodedRows {
  readonly rowCount: number;
  readonly columns: readonly FeatureCells[];
  /** By feature: its values, where its cells are only places among them. Only prediction asks for that form. */
  readonly tables?: readonly (NumberArray | undefined)[];
  /** By feature: the cells of one that is text. */
  readonly texts?: readonly (CodedText | undefined)[];
  /** The same rows by the schema's `columns`, if it has them. */
  readonly source?: EncodedRows;
}

/** The groups of `groups`, numbered from 0 in order of first appearance. None is empty. */
export interface Groups {
  readonly ofRow: Uint32Array;
  readonly count: number;
}

/** What rows that are held out must respect. At most one of the two is set. */
export interface RowRelations {
  /** A group is never on both sides. */
  readonly groups?: Groups;
  /** Each row's time, from `timeOrdered`. Held-out rows are later than those trained on. */
  readonly times?: NumberArray;
}

/** What the predictions for some rows are scored against. */
export interface Truth {
  /** Numbers, or indexes of classes. */
  readonly targets: Float64Array;
  /** With several targets, the values of each. `targets` is then the first of them. */
  readonly byTarget?: readonly Float64Array[];
  readonly weights: Float64Array | null;
  readonly exposures?: Float64Array;
  /** In survival: 1 where the event was observed, and 0 where the time is censored. */
  readonly events?: Float64Array;
  readonly groups?: Groups;
}

export interface TrainingData extends EncodedRows, RowRelations {
  readonly schema: Schema;
  /** Regression targets, or indexes into `schema.classes`. */
  readonly targets: Float64Array;
  readonly byTarget?: Truth['byTarget'];
  /** All above zero: rows of weight zero have been dropped. */
  readonly weights: Float64Array | null;
  /** Under an exposure, `targets` are rates and `weights` include the exposure. These are the rows as they were given. */
  readonly amounts?: Truth;
  readonly events?: Float64Array;
  readonly inputRowCount: number;
  /** Where each row stood in the input, or null when no row was dropped. */
  readonly inputRows: Uint32Array | null;
  readonly notes: readonly string[];
}

/** Training data without its cells, as it is kept once those are staged. */
export type TrainingRows = Omit<TrainingData, 'columns'>;
