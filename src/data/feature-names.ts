import { TreefitError } from '../core/errors.js';
import { showValue } from '../core/show-value.js';
import { listNames, listParents } from './names.js';
import type { Schema } from './schema.js';
import { foldSpelling } from './text/spelling.js';

/** LightGBM and many databases write the spaces of a name as underscores. */
const foldName = (name: string): string => foldSpelling(name).replaceAll('_', ' ');

/** Matches a model's features to columns whose names were typed another way, such as `Age ` for `age`. */
export class FeatureNames {
  readonly #exact: ReadonlySet<string>;
  readonly #parents: ReadonlySet<string>;
  readonly #targets: readonly unknown[];
  /** Null where two features share a key. Built only once a name fails to match exactly. */
  #byKey: Map<string, string | null> | undefined;

  constructor({ features, target, targets }: Schema) {
    this.#exact = new Set(features.map(({ name }) => name));
    this.#targets = targets ?? [target];
    this.#parents = listParents([...this.#exact, target]);
  }

  /** Whether keys are of this model's kind. Had they been named in another way, every cell would pass for an absent 0. */
  recognizes(keys: readonly string[]): boolean {
    return keys.some((key) => this.isWanted(key)) || keys.every((key) => this.#targets.includes(key));
  }

  isWanted(column: string): boolean {
    return this.#exact.has(column) || this.#parents.has(column) || this.#featureFor(column) !== undefined;
  }

  /** Gives a function from a feature that the data lacks under its exact name to the column that stands for it. */
  matchRespelled(columns: Iterable<string>): (feature: string) => string | undefined {
    const byFeature = new Map<string | undefined, string[]>();
    for (const column of columns) {
      const feature = this.#featureFor(column);
      if (!byFeature.get(feature)?.push(column)) byFeature.set(feature, [column]);
    }
    return (feature) => {
      const found = byFeature.get(feature) ?? [];
      if (found.length <= 1) return found[0];
      const message = `Each of the columns ${listNames(found)} could be ${showValue(feature)}. Give one that exact name.`;
      throw new TreefitError('MISSING_COLUMN', message);
    };
  }

  #featureFor(column: string): string | undefined {
    if (this.#exact.has(column) || this.#targets.includes(column)) return undefined;
    if (!this.#byKey) {
      this.#byKey = new Map();
      for (const name of this.#exact) {
        const key = foldName(name);
        this.#byKey.set(key, this.#byKey.has(key) ? null : name);
      }
    }
    return this.#byKey.get(foldName(column)) ?? undefined;
  }
}
