// Adds up class shares in the order that `predict` does. `TreeEnsemble` may add in any order, and the last bit of a
// sum decides a tie between classes.

import { floats, Graph, ROWS, type Value } from './graph.js';

/** The distinct class distributions of a model's nodes. */
export class Distributions {
  readonly #graph: Graph;
  readonly #classCount: number;
  readonly #places = new Map<string, number>();
  readonly #listed: (readonly [classes: ArrayLike<number>, shares: readonly number[]])[] = [];

  constructor(graph: Graph, classCount: number) {
    this.#graph = graph;
    this.#classCount = classCount;
  }

  /** Gives its row in the table. */
  add(classes: readonly number[], shares: readonly number[]): number {
    const key = `${classes} ${shares}`;
    if (!this.#places.has(key)) {
      this.#graph.reserve(this.#classCount * 8);
      this.#places.set(key, this.#listed.push([classes, shares]) - 1);
    }
    return this.#places.get(key) as number;
  }

  /**
   * For each row, the sum of the distributions that it picks, each times its share. `picks` and `shares` have a row for
   * each term, and a column for each row of `cells` or one for them all.
   */
  sum(cells: Value, picks: Value, shares?: Value): Value {
    const classCount = this.#classCount;
    const table = new Float64Array(this.#listed.length * classCount);
    for (const [place, [classes, parts]] of this.#listed.entries()) {
      for (const [entry, part] of parts.entries()) table[place * classCount + classes[entry]] = part;
    }
    const body = new Graph('term');
    const total = { type: 'float64', shape: [ROWS, classCount] } as const;
    const before = body.input({ name: 'before', ...total });
    const pick = body.input({ name: 'pick', type: 'int64', shape: [shares ? 1 : ROWS] });
    const picked = body.apply('Gather', [floats(table, [this.#listed.length, classCount]), pick]);
    const term = shares
      ? body.apply('Mul', [picked, body.input({ name: 'share', type: 'float64', shape: [ROWS, 1] })])
      : picked;
    body.output({ name: 'after', ...total }, body.apply('Add', [before, term]));
    const terms = shares ? [picks, shares] : [picks];
    const start = this.#graph.fill(cells, classCount, 0);
    return this.#graph.apply('Scan', [start, ...terms], { body: { graph: body }, num_scan_inputs: terms.length });
  }
}
