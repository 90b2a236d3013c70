// A row of dots for each feature, placed by SHAP value, piled up where they crowd, and coloured by the feature's value.

import { bisectLeft, bisectRight, extent, greatest, group, least, max, mean, range } from 'd3-array';
import type { Feature, NumberArray } from '../../data/schema.js';
import { LINE, PALETTE, PAPER } from '../colours.js';
import { MARGIN, textBlock } from '../svg.js';
import { LINE_HEIGHT, textWidth, widest, wrap } from '../typeset.js';
import { showName, showNumber } from '../wording.js';
import { linearAxis } from './axis.js';
import { type Dot, drawDots, drawLayers } from './dots.js';
import { drawGrid, drawLevelAxis, drawLine, LABEL_GAP, roomAtEnds, roomBelow, writeChart } from './frame.js';

export interface Swarm {
  readonly feature: Feature;
  /** For each row, the feature's cell and its SHAP value. */
  readonly cells: NumberArray;
  readonly values: readonly number[];
}

const WIDTH = 300;
const NAME_WIDTH = 120;
const SWARM_HEIGHT = 22;
const DOT = 3.6;
const MOST_FEATURES = 12;
/** From the lowest values to the highest. */
const SHADES = ['#0072b2', '#5b8fbf', '#a48fb0', '#d2805e', '#d55e00'];
const CATEGORY = PALETTE[2];
const MISSING = '#b0b0b0';
const SMALL = { 'font-size': 10, fill: LINE, stroke: PAPER, 'stroke-width': 3, 'paint-order': 'stroke' };

/** By rank, so that a few outliers do not leave the rest one colour. */
function colourCells({ feature, cells }: Swarm): string[] {
  if (feature.categories) return Array.from(cells, (code) => (code > 0 ? CATEGORY : MISSING));
  const sorted = Array.from(cells)
    .filter((cell) => !Number.isNaN(cell))
    .sort((first, second) => first - second);
  // Twice the rank, where equal values share the middle one.
  const rankOf = (cell: number): number => bisectLeft(sorted, cell) + bisectRight(sorted, cell);
  const [lowest, highest] = [rankOf(sorted[0]), rankOf(sorted[sorted.length - 1])];
  return Array.from(cells, (cell) => {
    const share = highest > lowest ? (rankOf(cell) - lowest) / (highest - lowest) : 0.5;
    return Number.isNaN(cell) ? MISSING : SHADES[Math.round(share * (SHADES.length - 1))];
  });
}

/** Dots that fall together go above and below the middle in turn, closer together if the pile would not fit. */
function pileUp(places: readonly number[], middle: number): Dot[] {
  const heights: number[] = [];
  const levels = places.map((place) => {
    const pile = Math.round(place / DOT);
    heights[pile] = (heights[pile] ?? 0) + 1;
    return Math.floor(heights[pile] / 2) * (heights[pile] % 2 === 0 ? 1 : -1);
  });
  const step = Math.min(DOT / 2, (SWARM_HEIGHT - DOT) / (max(heights) as number));
  return places.map((place, row) => [place, middle + levels[row] * step]);
}

/** Categories have no order to colour by, so the two that push furthest each way are named, under their dots. */
function nameEnds({ feature, cells }: Swarm, places: readonly number[], left: number, down: number): string[] {
  const byCode = group(
    range(cells.length).filter((row) => cells[row] > 0),
    (row) => cells[row],
  );
  const marks = Array.from(byCode, ([code, rows]) => ({ code, across: mean(rows, (row) => places[row]) as number }));
  const ends = [least(marks, ({ across }) => across), greatest(marks, ({ across }) => across)];
  if (!ends[0] || !ends[1] || ends[0] === ends[1]) return [];
  const texts = ends.map((end) => {
    const [line, more] = wrap(showName((feature.categories as string[])[(end?.code as number) - 1]), WIDTH / 2);
    return more === undefined ? line : `${line}…`;
  });
  const [first, second] = texts.map((text) => (textWidth(text) * 10) / 12 / 2);
  const gap = first + second + LABEL_GAP;
  const centre = (ends[0].across + ends[1].across) / 2;
  const start = Math.min(
    Math.max(Math.min(ends[0].across, centre - gap / 2), left + first),
    left + WIDTH - second - gap,
  );
  const end = Math.min(Math.max(ends[1].across, start + gap), left + WIDTH - second);
  return [textBlock([texts[0]], start, down, SMALL), textBlock([texts[1]], end, down, SMALL)];
}

function drawKey(colours: ReadonlySet<string>, left: number, down: number): string[] {
  const entries: [string, string[]][] = [
    ['low to high value', SHADES],
    ['category', [CATEGORY]],
    ['missing', [MISSING]],
  ];
  let across = left;
  return entries.flatMap(([text, shades]) => {
    if (!shades.some((shade) => colours.has(shade))) return [];
    const dots = shades.map((shade, index) => drawDots([[across + 4 + index * 8, down]], shade, 8));
    const start = across + shades.length * 8 + 4;
    across = start + textWidth(text) + 2 * LABEL_GAP;
    return [...dots, textBlock([text], start, down, { 'text-anchor': 'start' })];
  });
}

/** Draws the features of the largest mean size. `effect` says what the values add to. */
export function beeswarmChart(all: readonly Swarm[], effect: string): string {
  const swarms = all
    .map((swarm) => ({ ...swarm, size: mean(swarm.values, Math.abs) as number }))
    .sort((first, second) => second.size - first.size)
    .slice(0, MOST_FEATURES);
  const names = swarms.map(({ feature }) => wrap(showName(feature.name), NAME_WIDTH));
  const x = linearAxis(
    `Effect on ${effect}${swarms.length < all.length ? `, top ${swarms.length} of ${all.length} features` : ''}`,
    ...(extent([0, ...swarms.flatMap(({ values }) => values)]) as [number, number]),
  );
  const left = Math.max(MARGIN + widest(names.flat()) + LABEL_GAP, roomAtEnds(x));
  const marks: string[] = [];
  const used = new Set<string>();
  let bottom = MARGIN;
  for (const [index, swarm] of swarms.entries()) {
    const height = Math.max(SWARM_HEIGHT, names[index].length * LINE_HEIGHT);
    const middle = bottom + height / 2;
    const places = swarm.values.map((value) => left + x.place(value) * WIDTH);
    const colours = colourCells(swarm);
    marks.push(textBlock(names[index], left - LABEL_GAP, middle, { 'text-anchor': 'end' }));
    marks.push(...drawLayers(pileUp(places, middle), (row) => colours[row], DOT, 0.8));
    for (const colour of colours) used.add(colour);
    const ends = swarm.feature.categories ? nameEnds(swarm, places, left, middle + SWARM_HEIGHT / 2 + 5) : [];
    marks.push(...ends);
    bottom += height + (ends.length > 0 ? LINE_HEIGHT : LABEL_GAP);
  }
  const area = { left, top: MARGIN, width: WIDTH, height: bottom - MARGIN };
  const zero = left + x.place(0) * WIDTH;
  const foot = bottom + roomBelow(x, WIDTH) + LINE_HEIGHT;
  const sizes = swarms.map(({ feature, size }) => `${showName(feature.name)}: ${showNumber(size, 3)}`);
  const sheet = {
    width: left + WIDTH + roomAtEnds(x),
    height: foot + LINE_HEIGHT,
    title: `SHAP values for ${effect}`,
    description: `Mean sizes. ${sizes.join('; ')}.`,
  };
  return writeChart(sheet, undefined, [
    ...drawGrid(area, x),
    drawLine(zero, MARGIN, zero, bottom),
    ...marks,
    ...drawLevelAxis(area, x),
    ...drawKey(used, left, foot),
  ]);
}
