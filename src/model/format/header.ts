import type { Label } from '../../core/settings.js';
import { FEATURE_TRAITS } from '../../data/feature-traits.js';
import type { Feature, Roles, Schema } from '../../data/schema.js';
import { sourceSchema } from '../../features/columns.js';
import { type ModelKind, OUTPUT_KEYS, SCHEMA_KEYS, TREE_FORM_KEYS } from '../kind.js';
import type { QuantileCalibration } from '../quantile-calibration.js';
import type { ModelState, Origin, OutOfBagScore, Validation } from '../state.js';
import { type SavedFeature, writeDerived } from './derived.js';

export const FORMAT_VERSION = 2;

/** JSON has no bigints, so one is saved as its digits. */
export type SavedLabel = string | number | boolean | { readonly bigint: string };

/** All of a model but its trees, as plain JSON. The binary file and the JSON form share it. */
export interface ModelHeader extends Omit<ModelKind, 'schema'> {
  readonly schema: {
    readonly features: readonly Feature[];
    readonly target: string | null;
    readonly targets?: readonly string[];
    readonly roles?: Roles;
    readonly classes: readonly SavedLabel[] | null;
    readonly positive?: number;
    readonly matrixNames: readonly string[] | null;
    readonly isSparse?: true;
    readonly firstIndex?: number;
  };
  /** What the trees test, if not the schema's features themselves. */
  readonly derived?: readonly SavedFeature[];
  /** What follows the header. */
  readonly arrays: { readonly trees: number; readonly keptTargets: boolean };
  readonly quantileCalibration?: QuantileCalibration;
  readonly notes: readonly string[];
  readonly oob: OutOfBagScore | null;
  readonly validation?: Validation;
  readonly metadata?: unknown;
  readonly profile?: unknown;
  readonly survival?: unknown;
  readonly origin: Origin | null;
}

/** A key that is unset stays undefined, which JSON leaves out. */
function pick<Source, Key extends keyof Source>(source: Source, keys: readonly Key[]): Pick<Source, Key> {
  return Object.fromEntries(keys.map((key) => [key, source[key]])) as Pick<Source, Key>;
}

/** Names each key, so that their order is fixed and nothing else that a state carries is saved. */
export function writeHeader(state: ModelState): ModelHeader {
  const { oob, origin } = state;
  return {
    schema: writeSchema(sourceSchema(state.schema)),
    derived: writeDerived(state.schema),
    unknownCategory: state.unknownCategory,
    output: pick(state.output, OUTPUT_KEYS),
    treeForm: pick(state.treeForm, TREE_FORM_KEYS),
    arrays: { trees: state.trees.length, keptTargets: state.kept !== undefined },
    quantileCalibration: state.kept?.calibration,
    notes: state.notes,
    oob: oob && pick(oob, ['score', 'coverage']),
    validation: state.validation ?? undefined,
    metadata: state.metadata,
    profile: state.profile,
    survival: state.survival,
    origin: origin && pick(origin, ['settings', 'trainingDigest', 'groupColumn', 'sketches']),
  };
}

const TRAITS = Object.keys(FEATURE_TRAITS) as (keyof typeof FEATURE_TRAITS)[];

export function writeSchema(schema: Schema): ModelHeader['schema'] {
  return {
    ...pick(schema, SCHEMA_KEYS),
    features: schema.features.map((feature) =>
      pick(feature, ['name', 'categories', ...TRAITS.filter((key) => feature[key])]),
    ),
    classes: schema.classes?.map(saveLabel) ?? null,
  };
}

function saveLabel(label: Label): SavedLabel {
  return typeof label === 'bigint' ? { bigint: String(label) } : label;
}
