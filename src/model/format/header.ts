import type { Label, Settings } from '../../core/settings.js';
import type { Feature, Schema } from '../../data/schema.js';
import type { ModelState, OutOfBagScore } from '../state.js';

export const FORMAT_VERSION = 1;

/** JSON has no bigints, so one is saved as its digits. */
export type SavedLabel = string | number | boolean | { readonly bigint: string };

/** All of a model but its trees, as plain JSON. The binary file and the JSON form share it. */
export interface ModelHeader {
  readonly schema: {
    readonly features: readonly Feature[];
    readonly target: string | null;
    readonly classes: readonly SavedLabel[] | null;
    readonly matrixNames: readonly string[] | null;
  };
  readonly settings: Settings;
  readonly notes: readonly string[];
  readonly oob: OutOfBagScore | null;
  readonly trainingDigest: number;
  readonly anomalyThreshold?: number;
}

/** Names each key, so that their order is fixed and nothing else that a state carries is saved. */
export function writeHeader({
  schema,
  settings,
  notes,
  oob,
  trainingDigest,
  anomalyThreshold,
}: ModelState): ModelHeader {
  return {
    schema: writeSchema(schema),
    settings,
    notes,
    oob: oob && { score: oob.score, coverage: oob.coverage },
    trainingDigest,
    anomalyThreshold,
  };
}

export function writeSchema(schema: Schema): ModelHeader['schema'] {
  return {
    features: schema.features.map(({ name, categories, isDate, dateOrder, missing, groupsByPoint, isEmpty }) => ({
      name,
      categories,
      ...(isDate && { isDate }),
      ...(dateOrder && { dateOrder }),
      ...(missing && { missing }),
      ...(groupsByPoint && { groupsByPoint }),
      ...(isEmpty && { isEmpty }),
    })),
    target: schema.target,
    classes: schema.classes?.map(saveLabel) ?? null,
    matrixNames: schema.matrixNames,
  };
}

function saveLabel(label: Label): SavedLabel {
  return typeof label === 'bigint' ? { bigint: String(label) } : label;
}
