// Tables and lists for a terminal, where a Chinese character takes two columns.
import stringWidth from 'fast-string-width';
import type { Label } from '../core/settings.js';
import { showFigure } from '../export/figures.js';
import { showName, showWeight } from '../export/wording.js';

export interface Column {
  readonly title: string;
  readonly cells: readonly string[];
  readonly isRightAligned?: boolean;
}

/** A fact without a text is left out. */
export type Fact = readonly [label: string, text: string | false | undefined];

type Figure = number | null;

const GAP = '  ';
const LIST_WIDTH = 60;

export function nameColumn(title: string, names: readonly Label[]): Column {
  return { title, cells: names.map(showName) };
}

/** For counts, which weights can make fractions. */
export function countColumn(title: string, counts: readonly number[]): Column {
  return { title, cells: counts.map(showWeight), isRightAligned: true };
}

/** The figures get the decimals that suit the largest, so that their points line up. */
export function figureColumn(title: string, figures: readonly Figure[]): Column {
  const largest = figures.reduce<number>((most, figure) => Math.max(most, Math.abs(figure ?? 0)), 0);
  return { title, cells: figures.map((figure) => showFigure(figure, largest)), isRightAligned: true };
}

/** As many as fit on a line. */
export function listBriefly(names: readonly Label[]): string {
  const shown: string[] = [];
  let width = 0;
  for (const name of names) {
    width += stringWidth(showName(name)) + 2;
    if (width > LIST_WIDTH && shown.length > 0) return `${shown.join(', ')} and ${names.length - shown.length} more`;
    shown.push(showName(name));
  }
  return shown.join(', ');
}

export function formatTable(columns: readonly Column[]): string[] {
  const padded = columns.map(({ title, cells, isRightAligned }) => {
    const texts = [title, ...cells];
    const widths = texts.map((text) => stringWidth(text));
    const widest = widths.reduce((most, width) => Math.max(most, width));
    return texts.map((text, row) => {
      const space = ' '.repeat(widest - widths[row]);
      return isRightAligned ? space + text : text + space;
    });
  });
  return padded[0].map((_, row) =>
    padded
      .map((cells) => cells[row])
      .join(GAP)
      .trimEnd(),
  );
}

export function formatFacts(facts: readonly Fact[]): string[] {
  const known = facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
  return formatTable([0, 1].map((side) => ({ title: '', cells: known.map((fact) => fact[side]) }))).slice(1);
}
