// All that is shown of a trained model.

import { type DecisionStep, decisionPath, LIMITS } from 'treefit';
import { showName, showNumber } from '../../../src/export/wording.js';
import { byId, create, fill, hint, onSubmit } from './dom.js';
import { drawShares, showCount } from './figures.js';
import { showProblems, spellMessage } from './messages.js';
import { RecordForm } from './record-form.js';
import { showScores } from './scores.js';
import type { Trained } from './train.js';
import { ALGORITHMS } from './training-form.js';
import { drawBox, drawLegend } from './tree-box.js';
import { TreeWidget } from './tree-widget.js';

const MOST_STEPS = 200;

const treeNumber = byId<HTMLInputElement>('tree-number');
const widget = new TreeWidget();
let trained: Trained;
let form: RecordForm;
let tree = 0;
/** The one that was last predicted, whose path is marked in whichever tree is chosen. */
let record: object | undefined;

function showTree(): void {
  const { trees, classes, algorithm } = trained.model;
  const { root, leafCount, depth } = trees[tree];
  const isScore = algorithm === 'gradient-boosting' && classes.length > 0;
  const facts = [
    trees.length > 1 && `Of trees 0 to ${trees.length - 1}.`,
    `${showCount(leafCount, 'leaf', 'leaves')}, depth ${depth}.`,
    isScore && `It adds to the score of ${showName(classes[classes.length > 2 ? tree % classes.length : 1])}.`,
  ];
  byId('tree-facts').textContent = facts.filter(Boolean).join(' ');
  byId<HTMLButtonElement>('unfold').disabled = 2 * leafCount > LIMITS.shownNodes;
  fill(byId('legend'), isScore ? [] : drawLegend(classes));
  widget.show(root, (place) => drawBox(place, trained));
  showPath();
}

function drawSteps(steps: readonly DecisionStep[]): HTMLElement[] {
  const items = steps.slice(0, MOST_STEPS).map(({ text }) => create('li', {}, [text]));
  const { length } = trained.model.trees;
  return [
    create('h3', {}, [length > 1 ? `Its path in tree ${tree}, one of ${length.toLocaleString('en')}` : 'Its path']),
    create('ol', {}, items),
    create('p', {}, [
      steps.length > MOST_STEPS && `And ${showCount(steps.length - MOST_STEPS, 'more step')}. `,
      create('a', { href: '#tree' }, ['See it marked in the tree']),
    ]),
  ];
}

function showPath(): void {
  const steps = record ? decisionPath(trained.model, record, { tree }) : [];
  fill(byId('path'), steps.length > 0 ? drawSteps(steps) : []);
  widget.markPath(steps);
}

function predict(): void {
  record = form.read();
  try {
    const { prediction, probabilities } = trained.model.predictOne(record);
    const shown = probabilities ? showName(prediction) : showNumber(prediction as number);
    const title = create('h3', {}, [`Predicted ${trained.target}: ${shown}`]);
    fill(byId('prediction'), [title, probabilities ? drawShares(Object.entries(probabilities)) : false]);
    showProblems(byId('record-problems'), []);
  } catch (error) {
    record = undefined;
    fill(byId('prediction'), []);
    showProblems(byId('record-problems'), [error]);
  }
  showPath();
}

function download(): void {
  const href = URL.createObjectURL(new Blob([trained.model.toBytes() as BufferSource]));
  create('a', { href, download: `${trained.dataset.name.replace(/(\.\w+)?(\.gz)?$/, '')}.treefit` }).click();
  URL.revokeObjectURL(href);
}

export function setUpResult(): void {
  byId('download').onclick = download;
  onSubmit(byId('record'), predict);
  byId('record').onchange = predict;
  byId('another-row').onclick = () => {
    form.fillFrom(Math.floor(Math.random() * trained.dataset.table.rowCount));
    predict();
  };
  treeNumber.oninput = () => {
    if (!treeNumber.validity.valid) return;
    tree = treeNumber.valueAsNumber;
    showTree();
  };
  treeNumber.onblur = () => {
    treeNumber.valueAsNumber = tree;
  };
}

export function showResult(next: Trained): void {
  const { model, trial, target } = next;
  [trained, form, tree, record] = [next, new RecordForm(next), 0, undefined];
  byId('result').hidden = false;
  byId('result-title').textContent = `${ALGORITHMS.get(model.algorithm)} for ${target}`;
  fill(
    byId('notes'),
    model.notes.map((note) => create('li', {}, spellMessage(note))),
  );
  showScores(model, trial);
  fill(byId('importances'), [
    create('h3', {}, ['Importances']),
    hint(
      'Each column’s share of what the splits gained in training. This flatters columns with many different values.',
    ),
    drawShares(model.importances.map(({ feature, importance }) => [feature, importance])),
  ]);
  Object.assign(treeNumber, { value: 0, max: model.trees.length - 1 });
  byId('tree-choice').hidden = model.trees.length === 1;
  showTree();
  showProblems(byId('record-problems'), []);
  fill(byId('prediction'), [hint('The fields start from the first row. Change one, or press Predict.')]);
}
