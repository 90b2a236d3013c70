import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { readReference, sharedPath } from '../shared-files';
import { range } from './impurity';

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const compileRule = (rule, fallback) => new Function('i', 'j', `return ${rule ?? fallback}`);

export const unprunedCases = () => readReference('cart.json').cases.filter(({ params }) => !('ccp_alpha' in params));

/** A scikit-learn case as a problem for the oracle, with the labels, weights and options that pose it to `fit`. */
export function poseCase({ file, target, dropped, classes, params, weightRule, missingRule }) {
  const csv = readFileSync(sharedPath(`data/${file}`), 'utf8');
  const { data, meta } = Papa.parse(csv, { header: true, dynamicTyping: true, skipEmptyLines: true });
  const isBlanked = compileRule(missingRule, 'false');
  const features = meta.fields.filter((name) => name !== target && !dropped.includes(name));
  const readColumn = (name, position) => data.map((record, row) => (isBlanked(row, position) ? NaN : record[name]));
  const columns = Object.fromEntries(features.map((name, position) => [name, readColumn(name, position)]));

  const options = Object.fromEntries(Object.entries(params).map(([name, value]) => [camelCase(name), value]));
  options.criterion = options.criterion.replace('_', '-');
  const labels = data.map((record) => record[target]);
  const sampleWeight = range(data.length).map(compileRule(weightRule, '1'));
  const balance = (label) => labels.length / (classes.length * labels.filter((other) => other === label).length);
  const problem = {
    columns,
    targets: classes ? labels.map((label) => classes.indexOf(label)) : labels,
    weights: sampleWeight.map((weight, row) => weight * (options.classWeight ? balance(labels[row]) : 1)),
    classCount: classes?.length ?? 0,
    criterion: options.criterion,
  };
  return { problem, labels, options: weightRule ? { ...options, sampleWeight } : options };
}

/** scikit-learn's tree in the shape of a tree view. */
export function referenceTree({ nodes, depth, leaves }) {
  const view = (index) => {
    const { feature = null, midpoint, missingLeft, left, right, samples, weight, impurity, value } = nodes[index];
    const leaf = { feature, threshold: null, categories: null, missingChild: null, children: [] };
    const split = feature !== null && {
      threshold: midpoint ?? Infinity,
      missingChild: (missingLeft ?? nodes[left].samples > nodes[right].samples) ? 0 : 1,
      children: [view(left), view(right)],
    };
    return { ...leaf, ...split, samples, weight, impurity, value };
  };
  return { root: view(0), depth, leafCount: leaves };
}
