// The rows, a page at a time, under each column's type and count of missing cells.

import { range } from 'd3-array';
import { type Column, type Dataset, type Kind, readTexts, type Use } from './dataset.js';
import { byId, create, fill, listOptions } from './dom.js';
import { showProblems } from './messages.js';

const PAGE_ROWS = 8;
const MOST_PROBLEMS = 3;
const KINDS: Readonly<Record<Kind, string>> = {
  numbers: 'Numbers',
  dates: 'Dates',
  categories: 'Categories',
  unclear: 'Unclear',
};

const grid = byId<HTMLTableElement>('rows');

function drawTypeMenu(column: Column, onChange: () => void): HTMLElement {
  const { name, kind, use } = column;
  // Choosing "Categories" for text insists on a column that training would leave out for naming its rows.
  const asRead = kind === 'categories' && use !== 'as-read' ? [] : [['as-read', KINDS[kind]] as const];
  const categorical = kind === 'categories' && use === 'as-read' ? [] : [['categorical', 'Categories'] as const];
  const menu = create(
    'select',
    { ariaLabel: `Type of ${name}` },
    listOptions([...asRead, ...categorical, ['ignore', 'Leave out']]),
  );
  menu.value = use;
  menu.onchange = () => {
    column.use = menu.value as Use;
    onChange();
  };
  return menu;
}

export class Preview {
  readonly #dataset: Dataset;
  readonly #columns: Column[];
  readonly #onChange: () => void;
  #firstRow = 0;
  #target = '';

  constructor(dataset: Dataset, onChange: () => void) {
    this.#dataset = dataset;
    this.#columns = [...dataset.columns.values()];
    this.#onChange = onChange;
    byId('earlier-rows').onclick = () => this.#turnTo(this.#firstRow - PAGE_ROWS);
    byId('later-rows').onclick = () => this.#turnTo(this.#firstRow + PAGE_ROWS);
    fill(grid, [create('thead'), create('tbody')]);
    this.drawHead();
    this.#turnTo(0);
  }

  drawHead(): void {
    const drawRow = (draw: (column: Column) => HTMLElement) => create('tr', {}, this.#columns.map(draw));
    fill(grid.tHead as HTMLElement, [
      drawRow(({ name }) => create('th', { scope: 'col', title: name }, [name])),
      drawRow((column) => create('td', {}, [drawTypeMenu(column, this.#onChange)])),
      drawRow(({ missingCount }) =>
        create('td', { className: 'hint' }, [`${missingCount.toLocaleString('en')} missing`]),
      ),
    ]);
    this.mark(this.#target);
  }

  /** Shades the target, dims what is left out, and says what keeps other columns from use. */
  mark(target: string): void {
    this.#target = target;
    const isUnclear = ({ kind, use }: Column): boolean => kind === 'unclear' && use === 'as-read';
    for (const row of grid.rows) {
      for (const [index, column] of this.#columns.entries()) {
        const { classList } = row.cells[index];
        classList.toggle('target', column.name === target);
        classList.toggle('ignore', column.use === 'ignore' && column.name !== target);
        classList.toggle('unclear', isUnclear(column));
      }
    }
    const problems = this.#columns.filter(isUnclear).map(({ problem }) => problem);
    const more = problems.splice(MOST_PROBLEMS).length;
    showProblems(byId('data-problems'), more > 0 ? [...problems, `And ${more} more like these.`] : problems);
  }

  #turnTo(firstRow: number): void {
    const { table } = this.#dataset;
    if (firstRow < 0 || firstRow >= table.rowCount) return;
    this.#firstRow = firstRow;
    const page = table.take(range(firstRow, Math.min(firstRow + PAGE_ROWS, table.rowCount)));
    const texts = table.names.map((name) => readTexts(page, name));
    const drawCell = (text: string | null) =>
      create('td', text === null ? { className: 'missing' } : { title: text }, [text ?? 'missing']);
    const drawRow = (row: number) =>
      create(
        'tr',
        {},
        texts.map((cells) => drawCell(cells[row])),
      );
    fill(grid.tBodies[0], range(page.rowCount).map(drawRow));
    byId('row-range').textContent = `Rows ${firstRow + 1} to ${firstRow + page.rowCount}`;
    this.mark(this.#target);
  }
}
