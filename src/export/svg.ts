// SVG as strings. There are no ids or style sheets, so any number of pictures can share a page.

import { INK, PAPER } from './colours.js';
import { FONT_SIZE, LINE_HEIGHT } from './typeset.js';

export type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface Sheet {
  readonly width: number;
  readonly height: number;
  /** For screen readers. */
  readonly title: string;
  readonly description: string;
}

export const MARGIN = 12;

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => ENTITIES[mark]);
}

export function round(pixels: number): number {
  return Math.round(pixels * 10) / 10;
}

function openTag(name: string, attributes: Attributes): string {
  let tag = `<${name}`;
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) tag += ` ${key}="${typeof value === 'number' ? round(value) : escapeXml(value)}"`;
  }
  return tag;
}

export function element(name: string, attributes: Attributes, text?: string): string {
  return openTag(name, attributes) + (text === undefined ? '/>' : `>${escapeXml(text)}</${name}>`);
}

/** Lines of text, centred on `x` unless the attributes say otherwise. `y` is the middle of the block. */
export function textBlock(lines: readonly string[], x: number, y: number, attributes?: Attributes): string {
  const baseline = y - ((lines.length - 1) * LINE_HEIGHT) / 2 + FONT_SIZE * 0.35;
  return lines
    .map((line, row) => element('text', { x, y: baseline + row * LINE_HEIGHT, ...attributes }, line))
    .join('');
}

export function rotated(degrees: number, x: number, y: number): Attributes {
  return { transform: `rotate(${degrees} ${round(x)} ${round(y)})` };
}

export function* writeSheet(sheet: Sheet, body: Iterable<string>): Generator<string> {
  const [width, height] = [Math.ceil(sheet.width), Math.ceil(sheet.height)];
  yield `${openTag('svg', {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'font-family': 'Helvetica, Arial, sans-serif',
    'font-size': FONT_SIZE,
    'text-anchor': 'middle',
    fill: INK,
  })}>`;
  yield element('title', {}, sheet.title);
  yield element('desc', {}, sheet.description);
  yield element('rect', { width, height, fill: PAPER });
  yield* body;
  yield '</svg>';
}
