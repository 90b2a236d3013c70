import { isText } from '../core/options/rules.js';
import type { Feature } from './schema.js';

const isTrue = (value: unknown): boolean => value === true;

/** What a feature may say about how it is read. A categorical feature may have only `isText` and `isCoded`. */
export const FEATURE_TRAITS: Record<
  Exclude<keyof Feature, 'name' | 'categories' | 'derivation'>,
  (value: unknown) => boolean
> = {
  isDate: isTrue,
  dateOrder: (value) => value === 'day-first' || value === 'month-first',
  hasMonths: isTrue,
  missing: (value) => Array.isArray(value) && value.every(Number.isFinite),
  groupsByPoint: isTrue,
  zeroWithin: Number.isFinite,
  isCoded: isTrue,
  isEmpty: isTrue,
  isText: isTrue,
  takesDates: isTrue,
  isTime: isTrue,
  countsMinutes: isTrue,
  decimal: (value) => value === '.' || value === ',',
  unit: isText,
};
