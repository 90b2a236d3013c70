import { extent } from 'd3-array';
import { LINE, PALETTE } from '../colours.js';
import { MARGIN } from '../svg.js';
import { linearAxis } from './axis.js';
import { type Dot, drawLayers } from './dots.js';
import { drawBackdrop, drawLevelAxis, drawLine, roomAtEnds, roomBelow, roomBeside, writeChart } from './frame.js';

const SIDE = 320;

/** Predictions against true values, with the line on which they would be equal. */
export function scatterChart(actual: readonly number[], predicted: readonly number[]): string {
  const span = extent([...actual, ...predicted]) as [number, number];
  const [x, y] = [linearAxis('True value', ...span), linearAxis('Prediction', ...span)];
  const plot = { x, y, left: roomBeside(y), top: MARGIN, width: SIDE, height: SIDE };
  const dots = actual.map(
    (value, row): Dot => [plot.left + x.place(value) * SIDE, MARGIN + (1 - y.place(predicted[row])) * SIDE],
  );
  const sheet = {
    width: plot.left + SIDE + roomAtEnds(x),
    height: MARGIN + SIDE + roomBelow(x, SIDE) + MARGIN,
    title: 'Predictions against true values',
    description: `A dot for each of ${actual.length} rows.`,
  };
  return writeChart(sheet, undefined, [
    ...drawBackdrop(plot),
    ...drawLevelAxis(plot, x),
    ...drawLayers(dots, () => PALETTE[0], 4, 0.4),
    drawLine(plot.left, MARGIN + SIDE, plot.left + SIDE, MARGIN, LINE),
  ]);
}
