// What a node's box says: the test that leads to it, and what the tree would predict there.

import { maxIndex } from 'd3-array';
import type { Label, TreeNode } from 'treefit';
import { PALETTE } from '../../../src/export/colours.js';
import { addsMissing, conditionOf, spellCondition } from '../../../src/export/conditions.js';
import { showCategory, showName, showNumber } from '../../../src/export/wording.js';
import { create, withShare } from './dom.js';
import { showCount, showPercent } from './figures.js';
import type { Trained } from './train.js';
import { BOX, type Place } from './tree-layout.js';

/** The last is black, which a dark page would hide. */
const COLOURS = PALETTE.slice(0, -1);

function spellTest({ parent, data }: Place): string {
  if (!parent) return 'Root';
  const condition = conditionOf(parent.data.node, data.index);
  const test = spellCondition(condition, { name: showName, category: showCategory, exact: false });
  return test + (addsMissing(condition) ? ' or missing' : '');
}

function spellOutcome(value: TreeNode['value'], { model }: Trained): string {
  if (typeof value === 'number')
    return `${model.algorithm === 'gradient-boosting' ? 'adds' : 'predicts'} ${showNumber(value)}`;
  const likeliest = maxIndex(value);
  return `${showName(model.classes[likeliest])} (${showPercent(value[likeliest])})`;
}

function drawSwatch(classIndex: number): HTMLElement {
  const swatch = create('i');
  swatch.style.setProperty('--colour', COLOURS[classIndex % COLOURS.length]);
  return swatch;
}

function drawMix(shares: readonly number[]): HTMLElement[] {
  return shares.flatMap((share, index) => (share > 0 ? withShare(drawSwatch(index), share) : []));
}

/** Empty where colours repeat. */
export function drawLegend(classes: readonly Label[]): HTMLElement[] {
  if (classes.length > COLOURS.length) return [];
  return classes.map((label, index) => create('span', {}, [drawSwatch(index), showName(label)]));
}

export function drawBox(place: Place, trained: Trained): HTMLElement {
  const { node, index } = place.data;
  const { value, feature } = node;
  const [test, outcome, rows] = [spellTest(place), spellOutcome(value, trained), showCount(node.samples, 'row')];
  const box = create(
    'div',
    {
      className: 'node',
      id: `node-${node.id ?? `${place.parent?.data.key}-${index}`}`,
      role: 'treeitem',
      ariaLabel: `${test}: ${outcome}, ${rows}. ${feature === null ? 'A leaf' : `Splits on ${showName(feature)}`}.`,
      ariaLevel: String(place.depth + 1),
      ariaPosInSet: String(index + 1),
      ariaSetSize: String(place.parent?.children?.length ?? 1),
    },
    [
      create('b', {}, [test]),
      create('p', {}, [create('span', {}, [outcome]), create('span', {}, [rows])]),
      typeof value !== 'number' && create('div', { className: 'mix' }, drawMix(value)),
    ],
  );
  Object.assign(box.style, { width: `${BOX.width}px`, height: `${BOX.height}px` });
  return box;
}
