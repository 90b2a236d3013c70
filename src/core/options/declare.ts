// The form of an option's declaration, from which its type, check, default, help and flag all follow.

import type { Loss } from '../../objectives/index.js';
import type { Capability, RowCounts } from '../algorithms.js';
import type { Label } from '../tasks.js';
import type { Rule } from './rules.js';

/** What follows an option's flag in the command. A switch takes nothing. */
export type FlagArgument =
  | 'column'
  | 'columns'
  | 'name'
  | 'number'
  | 'numbers'
  | 'amount'
  | 'weights'
  | 'model'
  | 'text'
  | 'json'
  | 'list'
  | 'lists'
  | 'true|false'
  | 'switch';

export interface OptionEntry {
  readonly rule: Rule;
  /** Without one, the command has no flag for the option. */
  readonly argument?: FlagArgument | null;
  readonly help?: string;
}

/** The options of one function, by name. */
export type OptionTable = Readonly<Record<string, OptionEntry>>;

/** An option that takes a `Value`. */
export interface Option<Value> extends OptionEntry {
  /** Never set: it only carries the type. */
  readonly value?: Value;
  /**
   * The capabilities that an algorithm needs for this option, each with the value that the option has without it. Any
   * other value is then refused. That one is accepted so that a model's options can be passed to `fit` again.
   */
  readonly fixedWithout?: { readonly [Name in Capability]?: Value | null };
}

export interface FeatureKind {
  readonly name: string;
  readonly categories: readonly string[] | null;
}

/** What a setting's value can depend on. */
export interface Circumstances extends RowCounts {
  /** Null unless the task is classification. */
  readonly classes: readonly Label[] | null;
  readonly features: readonly FeatureKind[];
  /** The options that were set, or inherited from a warm start. */
  readonly given: Readonly<Record<string, unknown>>;
  /** The settings that stand earlier in the table. */
  readonly settings: Readonly<Record<string, unknown>> & { readonly loss?: Loss | null };
}

/** An option that shapes a model, which saves it as a `Saved`. A search can vary it, and a warm start inherits it. */
export interface Setting<Value, Saved> extends Option<Value> {
  /** An algorithm's own default comes first. */
  readonly default: Saved | ((circumstances: Circumstances) => Saved);
  /** What null stands for, if it is not the default. */
  readonly ifNull?: Saved;
  /** Turns a given value into the saved one. */
  readonly resolve?: (value: NonNullable<Value>, circumstances: Circumstances) => Saved;
  /** Every setting added since 0.2.0 needs this: its value in an older model, which can then still be continued. */
  readonly ifAbsent?: Saved;
}

export const option = <Value>(declaration: Option<Value>): Option<Value> => declaration;

export const setting = <Value, Saved = Value>(declaration: Setting<Value, Saved>): Setting<Value, Saved> => declaration;

/** The type of a table's options. An editor shows each declaration's comment for its option. */
export type OptionsOf<Table> = {
  readonly [Name in keyof Table]?: Table[Name] extends { readonly value?: infer Value } ? Value : never;
};

export type SettingsOf<Table> = {
  readonly [Name in keyof Table as Table[Name] extends { readonly default: unknown }
    ? Name
    : never]: Table[Name] extends {
    readonly ifNull?: infer Saved;
  }
    ? Saved
    : never;
};
