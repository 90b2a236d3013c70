// Reads the columns that some tasks need beside the target: exposures, and whether an event was observed.

import { TreefitError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { refuseOption } from '../core/options.js';
import type { Steps } from '../core/steps.js';
import { decodeNumbers } from './codes.js';
import { type Column, cellError, readNumbers, readText, takeRows, takeValues } from './column.js';
import { checkExposures } from './exposure.js';
import type { Input } from './input.js';
import { checkMissingTargets, type RowOptions, type Rows, resolveColumn, selectRows } from './kept-rows.js';
import { holdsDates } from './numeric-feature.js';
import { ROLES, type Roles, type Truth } from './schema.js';
import { readKnownTarget, type Target } from './target.js';
import { spellsMissing } from './text/spelling.js';
import { takeTruth } from './truth.js';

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
export function refuseDates(column: Column, lengths: Float64Array, what: 'a survival time' | 'an exposure'): void {
  if (!holdsDates(column, lengths)) return;
  const problem = `${column.title} holds dates, but ${what} is how long a row was followed.`;
  throw new TreefitError('INVALID_DATA', `${problem} Subtract the date on which each row began.`);
}

/** 1 for yes, 0 for no, NaN for missing, and -1 for anything else. */
function parseAnswer(text: string): number {
  if (/^(?:1(?:[.,]0*)?|t|true|y|yes)$/i.test(text)) return 1;
  return /^(?:0(?:[.,]0*)?|f|false|n|no)$/i.test(text) ? 0 : spellsMissing(text) ? NaN : -1;
}

/** Gives NaN for a missing cell, if that is allowed. */
export function* readEvents(column: Column, allowsMissing = false): Steps<Float64Array> {
  const { codes, texts } = yield* readText(column);
  const answers = texts.map((text) => parseAnswer(text.trim()));
  const events = yield* decodeNumbers(codes, answers, Float64Array);
  const row = allowsMissing ? events.indexOf(-1) : events.findIndex((event) => !(event >= 0));
  if (row < 0) return events;
  const problem = 'but `event` must be 1, true or yes where the event was observed, and otherwise 0, false or no.';
  throw cellError(column, row, texts[codes[row] - 1] ?? null, problem);
}

/** A relevance is a number, or yes or no, as in a column of clicks. */
export function* readRelevances(column: Column): Steps<Target> {
  try {
    return yield* readKnownTarget(column, null);
  } catch (error) {
    try {
      return { classes: null, targets: yield* readEvents(column, true) };
    } catch {
      throw error;
    }
  }
}

type KeptTruth = Truth & { readonly rows: Rows; readonly notes: readonly string[] };

function* keepPlaces<Kept extends KeptTruth>(kept: Kept, places: Rows): Steps<Kept> {
  if (!places) return kept;
  return {
    ...kept,
    ...(yield* takeTruth(kept, places)),
    rows: kept.rows ? yield* takeValues(kept.rows, places) : places,
  };
}

/** A row whose event is unknown lacks half of its target. */
function* addEvents<Kept extends KeptTruth>(kept: Kept, column: Column, dropsMissing?: boolean): Steps<Kept & Truth> {
  const events = yield* readEvents(column, true);
  const places = yield* selectRows(events, null, (event) => event >= 0);
  if (!places) return { ...kept, events };
  checkMissingTargets(column, events, 'go by', dropsMissing);
  const note = `Dropped ${events.length - places.length} of ${events.length} rows for having no \`event\`.`;
  return yield* keepPlaces({ ...kept, events, notes: [...kept.notes, note] }, places);
}

/** A row with an exposure of 0 tells nothing, and is dropped as one of weight 0 is. */
function* addExposures<Kept extends KeptTruth>(kept: Kept, column: Column): Steps<Kept & Truth> {
  const { targets } = kept;
  const exposures = new Float64Array(yield* readNumbers(column));
  refuseDates(column, exposures, 'an exposure');
  checkExposures(exposures, column);
  yield;
  const huge = exposures.findIndex((each) => each > LIMITS.magnitude);
  if (huge >= 0) throw cellError(column, huge, exposures[huge], `but an exposure can be at most ${LIMITS.magnitude}.`);
  yield;
  const row = targets.findIndex((target, place) => Math.abs(target) > exposures[place] * LIMITS.magnitude);
  if (row >= 0) throw cellError(column, row, exposures[row], `but a target of ${targets[row]} needs some exposure.`);
  const places = yield* selectRows(exposures, null, (each) => each > 0);
  if (places?.length === 0) throw new TreefitError('INVALID_DATA', 'Every `exposure` is 0, which leaves no row.');
  return yield* keepPlaces({ ...kept, exposures }, places);
}

/** Adds the events or the exposures to the rows that were kept, which may drop more of them. */
export function* readRoles<Kept extends KeptTruth>(
  input: Input,
  { exposure, event, dropMissingTarget }: RoleOptions & Pick<RowOptions, 'dropMissingTarget'>,
  kept: Kept,
): Steps<Kept & Truth> {
  if (event !== undefined) {
    return yield* addEvents(kept, yield* takeRows(resolveColumn(input, 'event', event), kept.rows), dropMissingTarget);
  }
  if (exposure === undefined) return kept;
  return yield* addExposures(kept, yield* takeRows(resolveColumn(input, 'exposure', exposure), kept.rows));
}
