// Copies the cells of a list of rows side by side, whatever their width.

import { copyRecord, Records, Span } from '../core/span';
import { Column } from './column';

/** May copy up to three more, so `rows` must be padded with valid rows and `target` have room. */
export function copyCells<Cell>(source: usize, rows: Span<i32>, count: i32, target: usize): void {
  const cells = changetype<Span<Cell>>(source);
  for (let row = rows.address, end = rows.addressOf(count); row < end; row += 16, target += 4 * sizeof<Cell>()) {
    store<Cell>(target, cells[load<i32>(row)]);
    store<Cell>(target, cells[load<i32>(row, 4)], sizeof<Cell>());
    store<Cell>(target, cells[load<i32>(row, 8)], 2 * sizeof<Cell>());
    store<Cell>(target, cells[load<i32>(row, 12)], 3 * sizeof<Cell>());
  }
}

function copyCellsOfWidth(source: usize, cellBytes: i32, rows: Span<i32>, count: i32, target: usize): void {
  if (cellBytes === 1) copyCells<u8>(source, rows, count, target);
  else if (cellBytes === 2) copyCells<u16>(source, rows, count, target);
  else if (cellBytes === 4) copyCells<u32>(source, rows, count, target);
  else copyCells<u64>(source, rows, count, target);
}

/** Makes `copy` a column of only these rows, with a cell for each at `cells`. */
export function copyColumn(source: Column, rows: Span<i32>, count: i32, copy: Column, cells: usize): void {
  copyRecord<Column>(copy, source);
  copy.cells = cells;
  copy.filledRows = 0;
  const width = source.cellBytes;
  if (source.filledRows === 0) copyCellsOfWidth(source.cells, width, rows, count, cells);
  else {
    for (let index = 0; index < count; index++)
      store<u64>(cells + index * width, load<u64>(source.cells + source.placeOfRow(rows[index]) * width));
  }
}

export function reorderCells(cells: usize, cellBytes: i32, order: Span<i32>, rowCount: i32, scratch: usize): void {
  copyCellsOfWidth(cells, cellBytes, order, rowCount, scratch);
  memory.copy(cells, scratch, (rowCount as usize) * cellBytes);
}

export function reorderColumn(
  columns: Records<Column>,
  index: i32,
  order: Span<i32>,
  rowCount: i32,
  scratch: usize,
): void {
  reorderCells(columns[index].cells, columns[index].cellBytes, order, rowCount, scratch);
}
