// The styles that tell lines apart, and their key.

import { max } from 'd3-array';
import { PALETTE } from '../colours.js';
import { element, textBlock } from '../svg.js';
import { LINE_HEIGHT, widest, wrap } from '../typeset.js';
import { LABEL_GAP } from './frame.js';

const SAMPLE_WIDTH = 26;
/** Yellow is too faint for a line. As the two counts share no factor, neighbours differ in both colour and dashes. */
const STROKES = PALETTE.toSpliced(6, 1);
const DASHES = [undefined, '6 3', '2 2', '8 2 2 2'];

export const styleOf = (index: number): { stroke: string; 'stroke-dasharray': string | undefined } => ({
  stroke: STROKES[index % STROKES.length],
  'stroke-dasharray': DASHES[index % DASHES.length],
});

/** In as many columns as fit, filled downwards. */
export function drawLegend(
  texts: readonly string[],
  left: number,
  top: number,
  width: number,
): { bottom: number; parts: string[] } {
  const indent = SAMPLE_WIDTH + LABEL_GAP;
  const entries = texts.map((text) => wrap(text, width - indent));
  const columnWidth = indent + widest(entries.flat()) + LABEL_GAP;
  const rowCount = Math.ceil(entries.length / Math.max(1, Math.floor((width + LABEL_GAP) / columnWidth)));
  const bottoms: number[] = [];
  const parts = entries.map((lines, index) => {
    const column = Math.floor(index / rowCount);
    const [x1, start] = [left + column * columnWidth, bottoms[column] ?? top];
    const y1 = start + (lines.length * LINE_HEIGHT) / 2;
    bottoms[column] = start + lines.length * LINE_HEIGHT + 2;
    const sample = element('line', { x1, y1, x2: x1 + SAMPLE_WIDTH, y2: y1, 'stroke-width': 1.8, ...styleOf(index) });
    return sample + textBlock(lines, x1 + indent, y1, { 'text-anchor': 'start' });
  });
  return { bottom: max(bottoms) as number, parts };
}
