// LightGBM's last line lists the categories of each pandas category column, in the order of the columns but without
// their names. An ordered column has a list and splits as numbers, and a column of integers that was declared
// categorical has none. So the lists are aligned with the features, and only a single best alignment is trusted.

import { isListOf } from '../../core/options/rules.js';
import type { Label } from '../../core/settings.js';
import { parseJson, refuseDamaged, refuseImport } from './fields.js';
import { givenCategories, type ImportOptions, isLabel } from './options.js';
import type { SourceFeature } from './source.js';

/** Bounds the table that the alignment fills. */
const MOST_CELLS = 50_000_000;

interface Candidate extends SourceFeature {
  /** The fewest categories that its values in training allow. Infinity if they were not codes. */
  readonly fewestCategories: number;
  readonly isUnused: boolean;
}

/** `range` is `[least:most]` for numbers, the codes joined by colons for categories, or `none` if it was constant. */
function describe(name: string, range: string, categories: readonly Label[] | undefined): Candidate {
  const isUnused = range === 'none';
  const isCategorical = !isUnused && !range.startsWith('[');
  const values = isUnused ? [] : range.replace(/[[\]]/g, '').split(':').map(Number);
  const areCodes = isCategorical || values.every((value) => Number.isInteger(value) && value >= 0);
  const fewestCategories = areCodes ? values.reduce((most, value) => Math.max(most, value + 1), 0) : Infinity;
  return { name, categories, isCategorical, isUnused, fewestCategories };
}

/** How well a list suits a feature, or -Infinity if it cannot be that feature's. */
function scoreMatch({ categories, isCategorical, fewestCategories }: Candidate, list: readonly Label[]): number {
  if (list.length < fewestCategories) return -Infinity;
  return Number(isCategorical) + (categories?.length === list.length ? 2 : 0);
}

/** Each list's feature in the best alignment. Of equal alignments, it gives the one that lies furthest to one side. */
function align(features: readonly Candidate[], lists: readonly Label[][], prefersLater: boolean): number[] | null {
  // List `list` can belong to the features from `list` to `list + slack`.
  const slack = features.length - lists.length;
  if (slack < 0 || (slack + 1) * lists.length > MOST_CELLS) return null;
  const scores = new Float64Array(slack + 1);
  const takes = lists.map((categories, list) => {
    const isTaken = new Uint8Array(slack + 1);
    for (let shift = 0, best = -Infinity; shift <= slack; shift++) {
      const score = scores[shift] + scoreMatch(features[list + shift], categories);
      isTaken[shift] = Number(prefersLater ? score >= best : score > best);
      best = Math.max(best, score);
      scores[shift] = best;
    }
    return isTaken;
  });
  if (scores[slack] === -Infinity) return null;
  const owners: number[] = [];
  for (let list = lists.length - 1, shift = slack; list >= 0; list--) {
    shift = takes[list].lastIndexOf(1, shift);
    owners[list] = list + shift;
  }
  return owners;
}

function readLists(tail: string): Label[][] {
  const line = /^pandas_categorical:(.*)/m.exec(tail);
  // Only Python writes that line. A file that was cut short before it would lose its categories in silence.
  if (!line && !tail.trimEnd().endsWith('end of parameters')) refuseDamaged('it stops short after its trees');
  const lists = (line && parseJson(line[1])) ?? [];
  const isList = (list: unknown): list is Label[] => isListOf(list, isLabel);
  return isListOf(lists, isList) ? lists : refuseDamaged('"pandas_categorical" is not lists of categories');
}

/** `tail` is the text after the trees, and `ranges` is `feature_infos`. */
export function matchPandasCategories(
  tail: string,
  names: readonly string[],
  ranges: readonly string[],
  options: ImportOptions,
): SourceFeature[] {
  const lists = readLists(tail);
  const features = names.map((name, index) => describe(name, ranges[index], givenCategories(options, index, name)));
  const [earliest, latest] = [align(features, lists, false), align(features, lists, true)];
  // No tree tests a constant feature, so it does not matter which of them has a list.
  const agree = (owner: number, other: number): boolean =>
    owner === other || (features[owner].isUnused && features[other].isUnused);
  const isClear = earliest && latest && earliest.every((owner, list) => agree(owner, latest[list]));
  if (!isClear && features.filter(({ categories }) => categories).length < lists.length) {
    const what = `this model by itself: LightGBM does not say which features its ${lists.length} lists of categories belong to`;
    refuseImport(what, 'Give `categories` for each column that was of the category type in pandas.');
  }
  const listOf = new Map(isClear ? earliest.map((owner, list) => [owner, lists[list]]) : []);
  return features.map(({ name, categories, isCategorical, isUnused }, index) => ({
    name,
    isCategorical,
    isIgnored: isUnused && lists.length > 0 && !categories,
    categories: categories ?? listOf.get(index),
  }));
}
