// Reads the columns that some tasks need beside the target: exposures, and whether an event was observed.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { refuseOption } from '../core/options.js';
import type { Steps } from '../core/steps.js';
import { decodeNumbers } from './codes.js';
import { type Column, cellError, readNumbers, readText, takeRows, takeValues } from './column.js';
import { checkExposures } from './exposure.js';
import type { Input } from './input.js';
import { type Rows, resolveColumn, selectRows } from './kept-rows.js';
import { holdsDates } from './numeric-feature.js';
import { ROLES, type Roles, type Truth } from './schema.js';

export type RoleOptions = { readonly [Role in keyof Roles]?: string | ArrayLike<unknown> };

/** What a model's schema records of the options. Groups have a role only as the queries of a ranking. */
export function describeRoles(options: RoleOptions, isRanking: boolean): { roles?: Roles } {
  const given = ROLES.filter((role) => options[role] !== undefined && (role !== 'groups' || isRanking));
  const entries = given.map((role) => [role, typeof options[role] === 'string' ? options[role] : null]);
  return given.length > 0 ? { roles: Object.fromEntries(entries) } : {};
}

/** The options, with the columns that the model was trained with in place of those left unset. */
export function inheritRoles<Options extends RoleOptions>(options: Options, roles: Roles = {}): Options {
  for (const role of ROLES) {
    const isGiven = options[role] !== undefined;
    if (roles[role] === null && !isGiven)
      refuseOption(`\`${role}\` is required, since the model was trained on an array for it.`);
    if (roles[role] === undefined && isGiven && role !== 'groups')
      refuseOption(`The model was trained without \`${role}\`. Leave it out.`);
  }
  return { ...options, ...Object.fromEntries(ROLES.map((role) => [role, options[role] ?? roles[role]])) };
}

/** A date would be read as the milliseconds since 1970, as if every row had been followed since then. */
export function refuseDates(column: Column, times: Float64Array): void {
  if (!holdsDates(column, times)) return;
  const problem = `${column.title} holds dates, but a survival time is how long a row was followed.`;
  throw new TreefitError('INVALID_DATA', `${problem} Subtract the date on which each row began.`);
}

export function* readEvents(column: Column): Steps<Float64Array> {
  const { codes, texts } = yield* readText(column);
  const numbers = texts
    .map((text) => text.trim())
    .map((text) =>
      /^(?:1(?:[.,]0*)?|t|true|y|yes)$/i.test(text) ? 1 : /^(?:0(?:[.,]0*)?|f|false|n|no)$/i.test(text) ? 0 : NaN,
    );
  const events = yield* decodeNumbers(codes, numbers, Float64Array);
  const row = events.findIndex(Number.isNaN);
  if (row < 0) return events;
  const problem = 'but `event` must be 1, true or yes where the event was observed, and otherwise 0, false or no.';
  throw cellError(column, row, texts[codes[row] - 1] ?? null, problem);
}

/** Adds to the rows that were kept. One with an exposure of 0 tells nothing, and is dropped as one of weight 0 is. */
export function* readRoles<Kept extends Truth & { rows: Rows }>(
  input: Input,
  { exposure, event }: RoleOptions,
  kept: Kept,
): Steps<Kept & Truth> {
  const { targets, weights, rows } = kept;
  if (event !== undefined) {
    return { ...kept, events: yield* readEvents(yield* takeRows(resolveColumn(input, 'event', event), rows)) };
  }
  if (exposure === undefined) return kept;
  const column = yield* takeRows(resolveColumn(input, 'exposure', exposure), rows);
  const exposures = new Float64Array(yield* readNumbers(column));
  checkExposures(exposures, column);
  yield;
  const huge = exposures.findIndex((each) => each > LIMITS.magnitude);
  if (huge >= 0) throw cellError(column, huge, exposures[huge], `but an exposure can be at most ${LIMITS.magnitude}.`);
  yield;
  const row = targets.findIndex((target, place) => Math.abs(target) > exposures[place] * LIMITS.magnitude);
  if (row >= 0) throw cellError(column, row, exposures[row], `but a target of ${targets[row]} needs some exposure.`);
  const places = yield* selectRows(exposures, null, (each) => each > 0);
  if (!places) return { ...kept, exposures };
  if (places.length === 0) throw new TreefitError('INVALID_DATA', 'Every `exposure` is 0, which leaves no row.');
  return {
    ...kept,
    rows: rows ? yield* takeValues(rows, places) : places,
    targets: yield* takeValues(targets, places),
    weights: weights && (yield* takeValues(weights, places)),
    exposures: yield* takeValues(exposures, places),
  };
}
