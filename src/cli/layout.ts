// Tables and lists for a terminal, where a Chinese character takes two columns.
import stringWidth from 'fast-string-width';
import type { Label } from '../core/settings.js';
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

/** Scores get four decimals. A target's own units may be of any size, so `scale` gets three to five digits. */
export function showFigure(figure: Figure, scale = Math.abs(figure ?? 0)): string {
  if (figure === null || Number.isNaN(figure)) return '-';
  const power = Math.floor(Math.log10(scale || 1));
  if (power < -6 || power >= 15) return figure.toExponential(3);
  const decimals = power < 0 ? Math.max(4, 2 - power) : Math.max(0, 4 - power);
  return figure.toFixed(decimals).replace(/^-(?=[0.]+$)/, '');
}

/** `toLocaleString` would take longer to load its tables than a small fit takes. */
export function showCount(amount: number): string {
  return String(amount).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${showCount(amount)} ${amount === 1 ? one : many}`;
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

const METRIC_TITLES = new Map([
  ['rocAuc', 'ROC AUC'],
  ['f1', 'F1'],
  ...['rmse', 'mse', 'mae', 'r2'].map((name) => [name, name.toUpperCase()] as const),
]);

/** As `balancedAccuracy` to "Balanced accuracy", and `f1Macro` to "F1 macro". */
export function metricTitle(name: string): string {
  const words = name.replace(
    /^rocAuc|^[a-z\d]+/,
    (word) => METRIC_TITLES.get(word) ?? word[0].toUpperCase() + word.slice(1),
  );
  return words.replace(/(?<=.)[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);
}
