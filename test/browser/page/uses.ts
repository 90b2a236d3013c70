// What a page does with the library. Node runs the same functions, to give the expected answers.

/** Large enough that every algorithm hands work to threads. Only exact arithmetic, which is the same in all engines. */
export function makeData(rowCount = 30_000) {
  let state = 1;
  const draw = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const list = (make) => Array.from({ length: rowCount }, (_, row) => make(row));
  const numbers = Object.fromEntries([...'abcdefgh'].map((name) => [name, Float32Array.from(list(draw))]));
  const colour = list(() => ['red', 'green', 'blue', 'grey', null][Math.floor(draw() * 5)]);
  const amount = list((row) => numbers.a[row] * numbers.b[row] + (colour[row] === 'red' ? 0.3 : 0) + draw() / 4);
  const kind = amount.map((value) => (value < 0.25 ? 'low' : value < 0.6 ? 'middle' : 'high'));
  return { ...numbers, gappy: list(() => (draw() < 0.2 ? null : Math.floor(draw() * 50))), colour, amount, kind };
}

const CLASSIFY = { target: 'kind', ignore: ['amount'], threads: 3 };
const REGRESS = { target: 'amount', ignore: ['kind'], threads: 3 };

export const FITS = {
  'random-forest': { ...CLASSIFY, nEstimators: 12 },
  'extra-trees': { ...REGRESS, algorithm: 'extra-trees', nEstimators: 6, minSamplesLeaf: 5 },
  'gradient-boosting': { ...CLASSIFY, algorithm: 'gradient-boosting', nEstimators: 40, earlyStopping: 5 },
  'isolation-forest': { algorithm: 'isolation-forest', nEstimators: 40, maxSamples: 4096, contamination: 0.1 },
  cart: { ...REGRESS, algorithm: 'cart', ccpAlpha: 'cv', minSamplesLeaf: 10 },
  'several targets': { targets: ['amount', 'a'], ignore: ['kind'], threads: 3, nEstimators: 4, maxFeatures: 3 },
  id3: { ...CLASSIFY, algorithm: 'id3' },
  'c4.5': { ...CLASSIFY, algorithm: 'c4.5' },
};

export const QUANTILE_FOREST = { ...REGRESS, nEstimators: 20, maxDepth: 8, keepTargets: true };

export async function digest(value) {
  const bytes = value instanceof Uint8Array ? value : new TextEncoder().encode(JSON.stringify(value));
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)).join();
}

/** The fits overlap, as calls in a page may. */
export function fitEach({ fit }, names = Object.keys(FITS)) {
  const data = makeData();
  return Promise.all(names.map(async (name) => [name, await digest((await fit(data, FITS[name])).toBytes())]));
}

export async function inspect({ explain, fit, gridSearch, permutationImportance, predictSurvival, readTable, toSvg }) {
  const data = makeData();
  const model = await fit(data, { ...CLASSIFY, nEstimators: 40, maxDepth: 8 });
  const search = await gridSearch(data, { ...CLASSIFY, nEstimators: 8, folds: 2, grid: { maxDepth: [3, 9] } });
  const risks = await fit(data, { ...REGRESS, event: data.h.map(Math.round), nEstimators: 4 });
  const sparse = {
    indptr: [0, ...data.kind.map((_, row) => 2 * row + 2)],
    indices: data.kind.flatMap((_, row) => [Math.floor(data.a[row] * 20), 20 + Math.floor(data.b[row] * 500)]),
    data: data.kind.flatMap((_, row) => [1, data.c[row]]),
    shape: [data.kind.length, 520],
  };
  const boosted = await fit(sparse, { target: data.kind, algorithm: 'gradient-boosting', nEstimators: 10, threads: 3 });
  const tasks = [
    { ...REGRESS, loss: 'tweedie', exposure: data.a.map((share) => 1 + share) },
    { ...REGRESS, loss: 'cox', event: data.h.map(Math.round) },
    { target: data.a.map(Math.round), task: 'ranking', groups: data.a.map((_, row) => row >> 4) },
  ];
  const ofTasks = await Promise.all(tasks.map((options) => fit(data, { ...options, nEstimators: 3 })));
  const answers = {
    tasks: ofTasks.map((each) => each.toJSON()),
    boosted: boosted.toBytes(),
    sparse: await boosted.predictAsync(sparse, { threads: 3 }),
    libsvm: boosted.predict(await readTable(new Blob(['1 0:1 25:0.5\n0 19:1 500:1\n']))),
    risks: risks.toBytes(),
    curves: await predictSurvival(risks, makeData(600), { times: [0.2, 0.5], threads: 3 }),
    predicted: await model.predictProbaAsync(data, { threads: 3 }),
    explained: await explain(model, makeData(600), { threads: 3 }),
    permuted: await permutationImportance(model, data, { repeats: 1, threads: 3 }),
    searched: search.model.toBytes(),
    drawn: toSvg(model, { tree: 0, maxDepth: 2 }),
  };
  return Promise.all(Object.entries(answers).map(async ([name, answer]) => [name, await digest(answer)]));
}

/** For a model of `QUANTILE_FOREST`. The calls overlap, and no fit has started the threads or loaded their kernels. */
export async function inspectLoaded({ explain, load, permutationImportance, predictQuantiles }, bytes) {
  const model = load(bytes);
  const data = makeData();
  const answers = await Promise.all([
    predictQuantiles(model, makeData(4000), { threads: 3 }),
    explain(model, makeData(600), { threads: 2 }),
    permutationImportance(model, data, { oob: true, threads: 3 }),
  ]);
  return Promise.all(answers.map(digest));
}

export async function fitFile({ fit, readTable }, name, bytes) {
  const table = await readTable(new File([Uint8Array.from(bytes)], name));
  return digest((await fit(table, { algorithm: 'isolation-forest', nEstimators: 3 })).toBytes());
}

/** Aborts once the job that grows trees has gone to a worker, which it never does if the page's own thread runs it. */
export async function cancelWhileGrowing({ fit }, name) {
  const controller = new AbortController();
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, transfers) {
    if (/^(grow|boost)/.test(message.name)) setTimeout(() => controller.abort('cancelled'));
    postMessage.call(this, message, transfers);
  };
  const phases = new Set();
  const watch = { signal: controller.signal, onProgress: ({ phase }) => phases.add(phase) };
  const outcome = await fit(makeData(60_000), { ...FITS[name], ...watch }).catch((reason) => reason);
  Worker.prototype.postMessage = postMessage;
  return { outcome, hasProgress: phases.size > 0 };
}

/** Source that makes its thread refuse a shared memory whose maximum is over this many pages. */
export const refuseSharedMemory = (pages) => `
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      if (limits.shared && limits.maximum > ${pages}) throw new RangeError('Out of memory');
      return new Memory(limits);
    },
  });`;
