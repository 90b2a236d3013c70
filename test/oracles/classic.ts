// ID3 and C4.5 by plain recursion, with every gain worked out afresh. An entry is { row, share }, and a tree comes out
// in the shape of a tree view.

import { CLASS_IMPURITY, range, sum } from './impurity';
import { isMissing } from './router';

const SLACK = 1e-6;
const NORMAL_QUANTILES = { 0.01: 2.3263478740408408, 0.1: 1.2815515655446004, 0.25: 0.6744897501960817, 0.5: 0 };

const distinct = (values) => [...new Set(values.filter((value) => !isMissing(value)))];
const ascending = (numbers) => numbers.sort((left, right) => left - right);

function addedErrors(weight, errors, confidence) {
  if (confidence > 0.5) return 0;
  if (errors < 1) {
    const withNone = weight * (1 - confidence ** (1 / weight));
    return withNone + errors * (addedErrors(weight, 1, confidence) - withNone);
  }
  if (errors + 0.5 >= weight) return Math.max(weight - errors, 0);
  const z = NORMAL_QUANTILES[confidence];
  const rate = (errors + 0.5) / weight;
  const spread = z * Math.sqrt(rate / weight - rate ** 2 / weight + z ** 2 / (4 * weight ** 2));
  return (weight * (rate + z ** 2 / (2 * weight) + spread)) / (1 + z ** 2 / weight) - errors;
}

/** `counts` tells a test which of the rarer steps were taken. */
export function naiveClassic({ columns, targets, weights }, options, counts = { raised: 0, collapsed: 0 }) {
  const isC45 = options.algorithm === 'c4.5';
  const { criterion = isC45 ? 'gain-ratio' : 'entropy', minSamplesLeaf = isC45 ? 2 : 1 } = options;
  const { minSamplesSplit = 2, maxDepth = Infinity, minImpurityDecrease = 0 } = options;
  const { pruning = isC45, confidenceFactor = 0.25 } = options;
  const rows = range(targets.length).filter((row) => weights[row] > 0);
  const classes = ascending(distinct(rows.map((row) => targets[row])));
  const unit = isC45 ? 1 : Math.min(...rows.map((row) => weights[row]));
  const tie = isC45 ? SLACK : 1e-11;
  const names = Object.keys(columns);
  const valuesOf = Object.fromEntries(names.map((name) => [name, distinct(rows.map((row) => columns[name][row]))]));
  const isText = (name) => typeof valuesOf[name][0] === 'string';

  const weigh = (entries) => sum(entries, ({ row, share }) => share * weights[row]);
  const reaches = (entries, cases) => weigh(entries) >= unit * (cases - SLACK);
  function weighClasses(entries) {
    const totals = classes.map(() => 0);
    for (const { row, share } of entries) totals[classes.indexOf(targets[row])] += share * weights[row];
    return totals;
  }
  const sharesOf = (amounts, total = sum(amounts)) => amounts.map((amount) => amount / total);
  const impurityOf = (entries) =>
    (CLASS_IMPURITY[criterion] ?? CLASS_IMPURITY.entropy)(sharesOf(weighClasses(entries)));
  const errorsOf = (entries) => Math.max(0, weigh(entries) - Math.max(...weighClasses(entries)));
  const lacking = (name, entries) => entries.filter(({ row }) => isMissing(columns[name][row]));

  function partKnown({ feature, threshold, categories }, entries) {
    const where = (holds) =>
      entries.filter(({ row }) => !isMissing(columns[feature][row]) && holds(columns[feature][row]));
    if (categories) return categories.map((category) => where((value) => value === category));
    return [where((value) => value <= threshold), where((value) => value > threshold)];
  }

  function part(split, entries) {
    const parts = partKnown(split, entries);
    return sharesOf(parts.map(weigh)).map((branchShare, branch) => {
      const shared = lacking(split.feature, entries).map(({ row, share }) => ({ row, share: share * branchShare }));
      return branchShare > 0 ? [...parts[branch], ...shared] : [];
    });
  }

  function measure(split, entries) {
    const parts = partKnown(split, entries);
    const cost = (some) => (some.length > 0 ? weigh(some) * impurityOf(some) : 0);
    const gain = (cost(parts.flat()) - sum(parts, cost)) / weigh(entries);
    const splitInfo = CLASS_IMPURITY.entropy(sharesOf([...parts, lacking(split.feature, entries)].map(weigh)));
    return { ...split, parts, gain, splitInfo };
  }

  function proposeCut(feature, values, entries) {
    const known = entries.filter(({ row }) => !isMissing(columns[feature][row]));
    const tenth = (0.1 * weigh(known)) / classes.length;
    const least = isC45 && tenth > minSamplesLeaf + SLACK ? Math.min(tenth, 25) : minSamplesLeaf;
    if (isC45 && known.length < 2 * (least - SLACK)) return undefined;
    const cuts = range(values.length - 1)
      .map((index) => measure({ feature, threshold: values[index] / 2 + values[index + 1] / 2 }, entries))
      .map((cut, index) => ({ ...cut, isCharged: values[index] + 1e-5 < values[index + 1] }))
      .filter(({ parts }) => parts.every((side) => reaches(side, least)));
    if (cuts.length === 0) return undefined;
    const best = cuts.reduce((leader, cut) => (cut.gain > leader.gain + tie ? cut : leader));
    if (!isC45) return best;
    const gain = best.gain - Math.log2(cuts.filter(({ isCharged }) => isCharged).length || 1) / weigh(entries);
    const threshold = Math.max(...valuesOf[feature].filter((value) => value <= best.threshold));
    return gain > SLACK ? { ...best, gain, threshold } : undefined;
  }

  function propose(feature, entries) {
    const values = distinct(entries.map(({ row }) => columns[feature][row]));
    if (values.length < 2) return undefined;
    if (!isText(feature)) return proposeCut(feature, ascending(values), entries);
    const split = measure({ feature, categories: (isC45 ? valuesOf[feature] : values).toSorted() }, entries);
    return split.parts.filter((branch) => reaches(branch, minSamplesLeaf)).length >= 2 ? split : undefined;
  }

  function choose(entries) {
    let candidates = names.map((name) => propose(name, entries)).filter(Boolean);
    if (isC45) {
      const hasMany = (name) => isText(name) && valuesOf[name].length >= 0.3 * rows.length - SLACK;
      const averaged = candidates.filter(({ feature }) => !hasMany(feature) || names.every(hasMany));
      const average = sum(averaged, ({ gain }) => gain) / averaged.length;
      candidates = candidates.filter(({ gain }) => gain >= average - 1e-3);
    }
    const scoreOf = ({ gain, splitInfo }) =>
      criterion === 'gain-ratio' ? (gain > 1e-12 ? gain / splitInfo : 0) : gain;
    const beats = (each, best) => scoreOf(each) > (best ? scoreOf(best) : minImpurityDecrease) + tie;
    return candidates.reduce((best, each) => (beats(each, best) ? each : best), undefined);
  }

  // Until the end, a node is { split, children }, and a leaf is {}.
  function grow(entries, depth) {
    const hasTwoRows = isC45 || sum(entries, ({ share }) => share) >= 2 - SLACK;
    const isLarge = hasTwoRows && reaches(entries, Math.max(minSamplesSplit, 2 * minSamplesLeaf));
    const split = depth < maxDepth && isLarge && errorsOf(entries) >= SLACK * unit && choose(entries);
    return split ? { split, children: part(split, entries).map((some) => grow(some, depth + 1)) } : {};
  }

  const mapChildren = ({ split, children }, entries, visit) =>
    part(split, entries).map((some, branch) => visit(children[branch], some));
  const sumLeaves = (node, entries, term) =>
    node.split ? sum(mapChildren(node, entries, (child, some) => sumLeaves(child, some, term))) : term(entries);

  function collapse(node, entries) {
    if (!node.split) return node;
    if (sumLeaves(node, entries, errorsOf) < errorsOf(entries) - 1e-3) {
      return { ...node, children: mapChildren(node, entries, collapse) };
    }
    counts.collapsed++;
    return {};
  }

  const estimate = (entries) =>
    entries.length > 0 ? errorsOf(entries) + addedErrors(weigh(entries), errorsOf(entries), confidenceFactor) : 0;

  function prune(grown, entries) {
    if (!grown.split) return grown;
    const node = { ...grown, children: mapChildren(grown, entries, prune) };
    const sizes = part(node.split, entries).map(weigh);
    const heaviest = node.children[sizes.findLastIndex((size) => size >= Math.max(...sizes) - SLACK)];
    const [asLeaf, asItIs, raised] = [{}, node, heaviest].map((each) => sumLeaves(each, entries, estimate));
    if (asLeaf <= Math.min(asItIs, raised) + 0.1 + SLACK) return {};
    if (raised > asItIs + 0.1 + SLACK) return node;
    counts.raised++;
    return prune(heaviest, entries);
  }

  function describe(node, entries, parentValue) {
    const { feature = null, threshold = null, categories = null } = node.split ?? {};
    const value = entries.length > 0 ? sharesOf(weighClasses(entries)) : parentValue;
    return {
      ...{ feature, threshold, categories, missingChild: null, value },
      samples: sum(entries, ({ share }) => share),
      weight: weigh(entries),
      impurity: entries.length > 0 ? impurityOf(entries) : 0,
      children: node.split ? mapChildren(node, entries, (child, some) => describe(child, some, value)) : [],
    };
  }

  const all = rows.map((row) => ({ row, share: 1 }));
  let root = grow(all, 0);
  if (isC45) root = collapse(root, all);
  if (pruning) root = prune(root, all);
  return { root: describe(root, all), propose: (name) => propose(name, all) };
}
