import { CLASS_IMPURITY } from './impurity';

// Each entry returns a function that takes one more row and gives the total impurity of all rows so far.
// Rows are only ever added, so a light side is never the difference of two heavy sums.

function classes({ classCount, criterion }) {
  const totals = new Array(classCount).fill(0);
  let weight = 0;
  return (target, rowWeight) => {
    totals[target] += rowWeight;
    weight += rowWeight;
    return weight * CLASS_IMPURITY[criterion](totals.map((total) => total / weight));
  };
}

function squaredError() {
  let weight = 0;
  let center = 0;
  let squares = 0;
  return (target, rowWeight) => {
    const distance = target - center;
    const share = rowWeight / (weight + rowWeight);
    squares += weight * share * distance ** 2;
    center += share * distance;
    weight += rowWeight;
    return squares;
  };
}

function poisson() {
  let weight = 0;
  let total = 0;
  let logTerms = 0;
  return (target, rowWeight) => {
    weight += rowWeight;
    total += rowWeight * target;
    if (target > 0) logTerms += rowWeight * target * Math.log(target);
    return total > 0 ? logTerms - total * Math.log(total / weight) : Infinity;
  };
}

function absoluteError() {
  const targets = [];
  const weights = [];
  let weight = 0;
  return (target, rowWeight) => {
    let place = 0;
    while (place < targets.length && targets[place] < target) place++;
    targets.splice(place, 0, target);
    weights.splice(place, 0, rowWeight);
    weight += rowWeight;
    let middle = 0;
    for (let below = weights[0]; below < weight / 2; below += weights[middle]) middle++;
    let total = 0;
    for (let index = 0; index < targets.length; index++) {
      total += weights[index] * Math.abs(targets[index] - targets[middle]);
    }
    return total;
  };
}

const REGRESSION = { 'squared-error': squaredError, 'absolute-error': absoluteError, poisson };

/** The weight and total impurity of the first row, of the first two, and so on. */
export function runningTotals(problem, rows) {
  const add = (REGRESSION[problem.criterion] ?? classes)(problem);
  const weights = new Float64Array(rows.length);
  const impurities = new Float64Array(rows.length);
  let weight = 0;
  rows.forEach((row, position) => {
    weight += problem.weights[row];
    weights[position] = weight;
    impurities[position] = add(problem.targets[row], problem.weights[row]);
  });
  return { weights, impurities };
}
