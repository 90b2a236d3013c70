// What training needs of other machines. Only plain data crosses, and each side checks what it is given.

/** A message: a header that can be written as JSON, and typed arrays. */
export interface Parcel {
  readonly header: unknown;
  readonly arrays: readonly (Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array)[];
}

/** Asks for one job. Its reply is the same whoever runs it, and when. A worker checks every field, as it would a file's. */
export interface Order {
  /** Some trees of a forest, a whole boosted fit, or the scores of a family of candidates on a fold. */
  readonly task: 'grow' | 'boost' | 'score';
  /** The names of shared parcels: the columns, and then each step from them to the rows and features to use. */
  readonly data: readonly string[];
  /** The rest depends on the task, and survives JSON. */
  readonly [field: string]: unknown;
}

export interface Shared {
  readonly name: string;
  release(): void;
}

/** One call's use of the workers. */
export interface Session {
  /** The threads of each worker, as last seen. Never empty. */
  readonly workers: readonly number[];
  /** Makes a parcel available to orders. Its arrays may be read again, for as long as an order that names it is out. */
  share(parcel: Parcel): Promise<Shared>;
  run(order: Order): Promise<Parcel>;
}

/** Where trees are grown, in place of this machine's threads. `queueExecutor` of `treefit/queue` makes one. */
export interface Executor {
  /** Aborting `ended` rejects all that is pending. `closed` then resolves, once nothing of the session is left. */
  open(ended: AbortSignal): { readonly session: Promise<Session>; readonly closed: Promise<void> };
}
