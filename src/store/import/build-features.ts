// The features of an imported model, and how the library's codes of categories become treefit's.

import { MODEL_LIMITS } from '../../core/model-limits.js';
import { refuseOption } from '../../core/options/check.js';
import { showValue } from '../../core/show-value.js';
import { listNames } from '../../data/names.js';
import type { Feature } from '../../data/schema.js';
import { checkCount, refuseDamaged, refuseImport } from './fields.js';
import { givenCategories, type ImportOptions } from './options.js';
import type { SourceFeature, SourceModel } from './source.js';

/** The last category of a feature that is read as codes. It sorts after every number. */
const OTHER_CODES = 'other';

export interface BuiltFeature {
  readonly feature: Feature;
  /** The library's code of each of `feature.categories`: -1 for all other codes, and NaN if it counts as missing. */
  readonly sourceCodes: readonly number[];
}

interface Usage {
  /** The codes that some split lists. */
  readonly codes: Set<number>;
  hasThresholds: boolean;
}

function listUsage({ features, trees }: SourceModel): (Usage | undefined)[] {
  const usages: (Usage | undefined)[] = features.map(() => undefined);
  const seen = new Set<readonly number[]>();
  for (const { nodes } of trees) {
    for (const node of nodes) {
      // A pruned node may name any feature. The walk from the root checks those that count.
      if (!node || !('feature' in node) || !(node.feature in usages)) continue;
      usages[node.feature] ??= { codes: new Set(), hasThresholds: false };
      const usage = usages[node.feature] as Usage;
      if ('threshold' in node) usage.hasThresholds = true;
      else if (!seen.has(node.codes)) for (const code of node.codes) usage.codes.add(code);
      if ('codes' in node) seen.add(node.codes);
    }
  }
  return usages;
}

function withCategories(name: string, entries: [text: string, code: number][], missing: readonly number[]) {
  checkCount(entries.length, `categories of ${showValue(name)}`, MODEL_LIMITS.categories);
  entries.sort(([left], [right]) => (left < right ? -1 : 1));
  return {
    feature: { name, categories: entries.map(([text]) => text) },
    sourceCodes: entries.map(([, code]) => (missing.includes(code) ? Number.NaN : code)),
  };
}

function buildFeature(source: SourceFeature, usage: Usage | undefined, isGiven: boolean): BuiltFeature {
  const { name, categories, missing = [], zeroWithin } = source;
  if (source.isIgnored && !usage) return { feature: { name, categories: null, isEmpty: true }, sourceCodes: [] };
  const codes = [...(usage?.codes ?? [])];
  if (categories) {
    const stray = codes.find((code) => !(code in categories));
    const fault = `the trees test code ${stray} of ${showValue(name)}, which has ${categories.length} categories`;
    if (stray !== undefined && isGiven) refuseOption(`\`categories\` is too short: ${fault}.`);
    if (stray !== undefined) refuseDamaged(fault);
    if (categories.includes('')) {
      const advice = 'Give it another name in `categories`, and use that name in the rows.';
      refuseImport(`the empty category of ${showValue(name)}, since empty text is a missing value`, advice);
    }
    return withCategories(
      name,
      categories.map((category, code) => [String(category), code]),
      missing,
    );
  }
  if (codes.length === 0) {
    // Codes that no tree tests may as well be names.
    const isEmpty = source.isCategorical && !usage;
    const traits = isEmpty ? { isEmpty } : missing.length > 0 && { missing, ...(zeroWithin && { zeroWithin }) };
    return { feature: { name, categories: null, ...traits }, sourceCodes: [] };
  }
  if (usage?.hasThresholds) refuseImport(`${showValue(name)} as both numbers and codes`, 'Give its `categories`.');
  const entries = [...new Set([...codes, ...missing])].map((code): [string, number] => [String(code), code]);
  const { feature, sourceCodes } = withCategories(name, entries, missing);
  return {
    feature: { name, categories: [...feature.categories, OTHER_CODES], isCoded: true },
    sourceCodes: [...sourceCodes, -1],
  };
}

export function buildFeatures(source: SourceModel, options: ImportOptions): BuiltFeature[] {
  const { featureNames: names = source.features.map(({ name }) => name), categories = {} } = options;
  if (names.length !== source.features.length) {
    refuseOption(`\`featureNames\` has ${names.length} names, but the model has ${source.features.length} features.`);
  }
  const known = new Set(names);
  const stray = Object.keys(categories).find((name) => !known.has(name));
  if (stray !== undefined) {
    refuseOption(`\`categories\` names ${showValue(stray)}, but the model's features are ${listNames(names)}.`);
  }
  const usages = listUsage(source);
  return source.features.map((feature, index) => {
    const given = givenCategories(options, index, feature.name);
    const missing = [...new Set([...(feature.missing ?? []), ...(options.missing ?? [])])];
    const named = { ...feature, name: names[index], categories: given ?? feature.categories, missing };
    return buildFeature(named, usages[index], given !== undefined);
  });
}
