import { fitSync, prune, pruningPath } from 'treefit';
import { expect, test } from 'vitest';
import { assertClose } from '../oracles/assertions';
import { poseCase, referenceTree } from '../oracles/cart-cases';
import { toRecords } from '../oracles/problems';
import { listNodes } from '../oracles/router';
import { score } from '../oracles/scores';
import { describeWithShared, readReference } from '../shared-files';

const outline = ({ feature, missingChild, samples, children }) => [feature, missingChild, samples, children.length];

function checkPath(model, { alphas, impurities, leaves }) {
  const path = pruningPath(model);
  assertClose([path.alphas, path.impurities], [alphas, impurities], 'path');
  expect(path.leaves).toEqual(leaves);
  for (const [step, alpha] of alphas.entries()) {
    const ccpAlpha = (alpha + (alphas[step + 1] ?? 2 * alpha)) / 2;
    expect(prune(model, { ccpAlpha }).trees[0].leafCount).toBe(leaves[step]);
  }
}

describeWithShared("scikit-learn's trees", () => {
  test.each(readReference('cart.json').cases.map((entry) => [entry.id, entry]))('%s', (_, entry) => {
    const { problem, labels, options } = poseCase(entry);
    const model = fitSync(problem.columns, { ...options, target: labels, task: entry.task, algorithm: 'cart' });
    const [tree] = model.trees;
    expect([tree.depth, tree.leafCount]).toEqual([entry.depth, entry.leaves]);

    const [nodes, expectedNodes] = [tree, referenceTree(entry)].map(listNodes);
    expect(nodes.map(outline)).toEqual(expectedNodes.map(outline));
    for (const [index, expected] of expectedNodes.entries()) {
      const names = ['weight', 'impurity', 'value', ...(expected.feature === null ? [] : ['threshold'])];
      for (const name of names) assertClose(nodes[index][name], expected[name], `node ${index} ${name}`);
    }

    expect(model.importances).toHaveLength(Object.keys(problem.columns).length);
    for (const { feature, importance } of model.importances) {
      assertClose(importance, entry.importances[feature] ?? 0, `importance of ${feature}`);
    }

    if (entry.pruningPath) checkPath(model, entry.pruningPath);

    const records = toRecords(problem.columns);
    const predictions = model.predict(records);
    assertClose(score(entry.task, labels, predictions), entry.trainingScore, 'training score');
    if (entry.classes) expect(model.classes).toEqual(entry.classes);
    for (const { row, prediction, proba } of entry.probes) {
      if (proba) {
        expect(predictions[row]).toBe(prediction);
        assertClose(model.predictProba([records[row]])[0], proba, `row ${row}`);
      } else assertClose(predictions[row], prediction, `row ${row}`);
    }
  });
});
