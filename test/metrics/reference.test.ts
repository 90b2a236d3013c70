import * as treefit from 'treefit';
import { test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { describeWithShared, readReference } from '../shared-files';

const metrics = { ...treefit };
const RATIOS = ['precision', 'recall', 'f1'];

function forEachEntry(kind, body) {
  const entries = readReference('metrics.json')[kind];
  for (const entry of entries) {
    const call = (name, second, options) =>
      metrics[name](entry.yTrue, second, { weights: entry.weight ?? undefined, ...options });
    const check = (actual, expected, name) => assertClose(actual, expected, `${entry.id} ${name}`, 1e-12);
    body(entry, call, check);
  }
}

describeWithShared("scikit-learn's metrics", () => {
  test('two classes', () => {
    forEachEntry('binary', (entry, call, check) => {
      for (const name of ['accuracy', ...RATIOS]) check(call(name, entry.yPred), entry[name], name);
      check(call('confusionMatrix', entry.yPred), entry.confusion, 'confusion');
      for (const scores of [entry.score, entry.score.map((score) => [1 - score, score])]) {
        for (const name of ['rocAuc', 'averagePrecision', 'logLoss']) check(call(name, scores), entry[name], name);
        const curves = { rocCurve: call('rocCurve', scores), prCurve: call('precisionRecallCurve', scores) };
        for (const [name, curve] of Object.entries(curves)) {
          for (const [field, values] of Object.entries(entry[name])) {
            const expected = values.map((value) => value ?? Infinity);
            check(curve[field], expected, `${name} ${field}`);
          }
        }
      }
    });
  });

  test('more classes', () => {
    forEachEntry('multiclass', (entry, call, check) => {
      for (const name of ['accuracy', 'balancedAccuracy']) check(call(name, entry.yPred), entry[name], name);
      check(call('confusionMatrix', entry.yPred), entry.confusion, 'confusion');
      check(call('logLoss', entry.proba), entry.logLoss, 'logLoss');
      for (const [average, area] of Object.entries(entry.rocAucOvr)) {
        check(call('rocAuc', entry.proba, { average }), area, `rocAuc ${average}`);
      }
      for (const name of RATIOS) {
        const perClass = entry.classes.map((positive) => call(name, entry.yPred, { positive }));
        check(perClass, entry.perClass[name], `${name} per class`);
        check(call(name, entry.yPred), entry.macro[name], `${name} by default`);
        for (const average of ['macro', 'micro', 'weighted']) {
          check(call(name, entry.yPred, { average }), entry[average][name], `${name} ${average}`);
        }
      }
    });
  });

  test('regression', () => {
    forEachEntry('regression', (entry, call, check) => {
      for (const name of ['mse', 'rmse', 'mae', 'r2']) check(call(name, entry.yPred), entry[name], name);
    });
  });
});
