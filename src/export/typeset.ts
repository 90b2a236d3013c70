// Text is measured without its font, by classes of letters that are a little wider than Helvetica's.

import { max } from 'd3-array';

export const FONT_SIZE = 12;
export const LINE_HEIGHT = 15;
/** How much wider bold text is. */
export const BOLD_WIDTH = 1.1;

/** In ems. The first that matches counts. */
const WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/[ijl'|]/, 0.26],
  [/[ !,./:;I[\\\]ft]/, 0.3],
  [/[-"()r{}`*¹²³⁰⁴-⁻]/, 0.38],
  [/[mwMW%@]/, 0.96],
  [/[A-Z&]/, 0.74],
  [/[ -~≤≥×−]/, 0.57],
  [/[\p{Mn}\p{Me}\p{Cf}]/u, 0],
  [/\p{Extended_Pictographic}/u, 1.3],
  [/[\u1100-\u11ff\u2010-\u{10ffff}ÆŒæœЖШЩЮЫФМжшщюыфм]/u, 1.02],
  [/\p{Ll}/u, 0.62],
  [/./su, 0.8],
];

const knownWidths = new Map<string, number>();

/** In pixels, at `FONT_SIZE`. */
export function textWidth(text: string): number {
  let ems = 0;
  for (const letter of text) {
    if (!knownWidths.has(letter)) knownWidths.set(letter, WIDTHS.find(([kind]) => kind.test(letter))?.[1] as number);
    ems += knownWidths.get(letter) as number;
  }
  return ems * FONT_SIZE;
}

export function widest(lines: Iterable<string>): number {
  return max(lines, textWidth) ?? 0;
}

/** Breaks after spaces and joining marks where it can, and inside a word where it must. Nothing is dropped. */
export function wrap(text: string, width: number): string[] {
  if (textWidth(text) <= width) return [text];
  const lines = [''];
  let used = 0;
  for (const word of text.split(/(?<=[ _/]|\p{L}-)/u)) {
    for (const piece of textWidth(word) > width ? word.split(/(?<!\u200d)(?![\p{M}\u200d])/u) : [word]) {
      if (used > 0 && used + textWidth(piece.trimEnd()) > width) {
        lines.push('');
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += textWidth(piece);
    }
  }
  return lines.map((line) => line.trimEnd());
}
