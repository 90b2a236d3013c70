import { expect } from 'vitest';
import { TreefitError } from '../../src/core/errors.js';
import { finishSteps } from '../../src/core/steps.js';
import { encodeRows } from '../../src/data/encode-rows.js';
import { encodeTrainingData } from '../../src/data/training-data.js';

const plain = (columns) => columns.map((column) => Array.from(column));

/** Training data in plain arrays, so that results compare by value. */
export function train(data, options = {}, schema = undefined) {
  const result = finishSteps(encodeTrainingData(data, { target: 'y', ...options }, schema));
  return { ...result, columns: plain(result.columns), targets: Array.from(result.targets) };
}

export const encode = (data, schema, unknown = 'missing') =>
  plain(finishSteps(encodeRows(data, schema, unknown)).columns);

export const sequence = (length, value) => Array.from({ length }, (_, index) => value(index));

export function expectRefusal(action, code, message) {
  expect(action).toThrow(TreefitError);
  expect(action).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
}
