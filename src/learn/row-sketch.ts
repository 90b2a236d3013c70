// A sketch by which a model recognises a table of its training rows, in any order or share, though not any one of them.
//
// A row's hash gives it a bucket and a sign, and a bucket saves only the commoner sign of its rows. So about 72% of the
// training rows agree with their bucket, and 50% of all other rows: one row proves nothing, and a hundred prove much.

import { isBetween, isObject } from '../core/options/rules.js';
import type { Region } from '../kernel/arena.js';
import type { Pointer } from '../kernel/exports.generated.js';
import type { Engine } from '../kernel/work.js';
import type { ModelState } from '../model/state.js';
import { PIECE_ROWS, type Visitor } from './visit-cells.js';

export interface RowSketch {
  /** A row is picked if its hash, as a share of all hashes, is below this. So it is picked wherever it stands, with all its repeats. */
  readonly rate: number;
  /** How many rows were picked, and how many different rows occurred once and twice among them. */
  readonly picked: number;
  readonly singles: number;
  readonly pairs: number;
  /** The mean of `agreementOf` over the different rows. */
  readonly agreement: number;
  /** Of all the picked rows together. It recognises the whole of a table that is too small for the signs to. */
  readonly digest: number;
  /** A bit for each bucket, in hexadecimal. */
  readonly signs: string;
}

/** Fewer would let a bucket tell more about each of its rows. */
const ROWS_PER_BUCKET = 3;
/** In a smaller table, the digest could be searched for the rows. */
const FEWEST_SINGLES = 12;
const PICKED_ROWS = 12_000;
/** A table that is compared with a sketch may have many times more rows picked, of which this many are read. */
const MOST_COMPARED = PICKED_ROWS * 16;

/** The hashes of a table's rows, which `visitCells` feeds. */
export class RowHashes {
  readonly #engine: Engine;
  readonly #region: Region;
  readonly #hashes: Pointer;
  /** What some filled cells add to their rows. */
  readonly #added: Pointer;
  /** How many rows are still picked. */
  count: number;

  constructor(engine: Engine, region: Region, rowCount: number) {
    this.#engine = engine;
    this.#region = region;
    this.#hashes = region.allocate((rowCount + 4) * 4);
    this.#added = region.allocate((Math.min(rowCount, PIECE_ROWS) + 4) * 4);
    this.count = rowCount;
    this.#view().fill(0x5bd1e995);
  }

  readonly add: Visitor = (index, values, valueBytes, start, end, rows) => {
    const { exports, memory } = this.#engine;
    if (!rows) return exports.hashCells(index, values, valueBytes, end - start, this.#hashes + start * 4);
    const added = new Uint32Array(memory.buffer, this.#added, end - start).fill(0);
    exports.hashCells(index, values, valueBytes, end - start, this.#added);
    const hashes = this.#view();
    for (let cell = start; cell < end; cell++) hashes[rows[cell]] += added[cell - start];
  };

  /** Drops the rows that this rate does not pick. */
  pick(rate: number): void {
    this.count = this.#engine.exports.pickHashes(this.#hashes, this.count, rate * 2 ** 32);
  }

  /** In ascending order, so that repeated rows are neighbours. */
  listPicked(): Uint32Array {
    const { exports, memory } = this.#engine;
    const count = Math.min(this.count, MOST_COMPARED);
    const all = this.#view();
    const spread = (_: number, place: number): number => all[Math.floor((place * all.length) / count)];
    const picked = this.#region.copyIn(count < all.length ? new Uint32Array(count).map(spread) : all.slice());
    exports.sortHashes(picked, count, this.#region.allocate(exports.sortScratchBytes(count)));
    return new Uint32Array(memory.buffer, picked, count).slice();
  }

  #view(): Uint32Array {
    return new Uint32Array(this.#engine.memory.buffer, this.#hashes, this.count);
  }
}

export function dropRepeats(hashes: Uint32Array): Uint32Array {
  const different = hashes.slice();
  let count = Math.min(1, hashes.length);
  for (let place = 1; place < hashes.length; place++) {
    if (hashes[place] !== hashes[place - 1]) different[count++] = hashes[place];
  }
  return different.subarray(0, count);
}

export function digestOf(hashes: Uint32Array): number {
  let digest = 0;
  for (let place = 0; place < hashes.length; place++)
    digest = Math.imul(digest ^ (digest >>> 15) ^ hashes[place], 0x9e3779b1);
  return digest >>> 16;
}

const signOf = (hash: number): number => 2 * (hash & 1) - 1;
const bucketOf = (hash: number, digits: number): number => (hash >>> 1) % (4 * digits);

/** How many more of the rows agree with their buckets than disagree. */
export function agreementOf(hashes: Uint32Array, signs: string): number {
  const digits = Uint8Array.from(signs, (digit) => Number.parseInt(digit, 16));
  let agreement = 0;
  for (let place = 0; place < hashes.length; place++) {
    const bucket = bucketOf(hashes[place], digits.length);
    agreement += signOf(hashes[place]) * signOf(digits[bucket >> 2] >> (bucket & 3));
  }
  return agreement;
}

function writeSigns(hashes: Uint32Array): string {
  const digits = Math.floor(hashes.length / ROWS_PER_BUCKET / 4);
  const votes = new Int32Array(4 * digits);
  for (let place = 0; place < hashes.length; place++) votes[bucketOf(hashes[place], digits)] += signOf(hashes[place]);
  // Ties go each way in turn, or a set bit would make a row likelier than a clear one does.
  const bitOf = (bucket: number): number => Number(2 * votes[bucket] + (bucket & 1) > 0) << (bucket & 3);
  let signs = '';
  for (let first = 0; first < votes.length; first += 4) {
    signs += (bitOf(first) | bitOf(first + 1) | bitOf(first + 2) | bitOf(first + 3)).toString(16);
  }
  return signs;
}

/** How many different rows occur once, and how many twice. */
function countRare(hashes: Uint32Array): { singles: number; pairs: number } {
  const counts = [0, 0, 0, 0];
  for (let start = 0, end = 1; start < hashes.length; start = end++) {
    while (end < hashes.length && hashes[end] === hashes[start]) end++;
    counts[Math.min(3, end - start)]++;
  }
  return { singles: counts[1], pairs: counts[2] };
}

/** Null for a table with too few rows that occur once. */
function sketchRows(rows: RowHashes): RowSketch | null {
  let rate = Math.min(1, PICKED_ROWS / rows.count);
  // One row may be repeated a great many times.
  for (rows.pick(rate); rows.count > 2 * PICKED_ROWS; rows.pick(rate)) rate = Math.floor(rate * 2 ** 31) / 2 ** 32;
  const hashes = rows.listPicked();
  const rare = countRare(hashes);
  if (rare.singles < FEWEST_SINGLES) return null;
  const different = dropRepeats(hashes);
  const signs = writeSigns(different);
  const agreement = Math.round((1000 * agreementOf(different, signs)) / different.length) / 1000;
  return { rate, picked: hashes.length, ...rare, agreement, digest: digestOf(hashes), signs };
}

/** A model that is warm-started again and again keeps the sketches of this many tables. */
const MOST_SKETCHES = 4;

/** Records that a model has learned from `rows`. `earlier` is the model that it was warm-started from. */
export function withSketch(state: ModelState, rows: RowHashes, earlier?: ModelState): ModelState {
  const sketch = sketchRows(rows);
  const others = listSketches(earlier).filter(({ signs }) => signs !== sketch?.signs);
  const sketches = (sketch ? [...others, sketch] : others).slice(-MOST_SKETCHES);
  return state.origin && sketches.length > 0 ? { ...state, origin: { ...state.origin, sketches } } : state;
}

function isSketch(value: unknown): value is RowSketch {
  if (!isObject(value)) return false;
  const { rate, picked, singles, pairs, agreement, signs } = value;
  const isCount = (count: unknown): count is number => Number.isInteger(count) && isBetween(count, 0, 2 ** 32);
  return (
    [picked, singles, pairs].every(isCount) &&
    [rate, agreement].every((share) => isBetween(share, 0, 1)) &&
    typeof signs === 'string' &&
    /^[\da-f]+$/.test(signs)
  );
}

/** Sketches are loaded unchecked, so that `treefit/predict` need not know their form. One of another form is passed over. */
export function listSketches(state?: ModelState): RowSketch[] {
  const saved = state?.origin?.sketches;
  return Array.isArray(saved) ? saved.slice(-MOST_SKETCHES).filter(isSketch) : [];
}
