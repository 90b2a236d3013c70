// The messages of onnx.proto that an export needs. The numbers are their fields'.

import { PbfWriter } from 'pbf';
import { bytesOf } from '../../core/arrays.js';

/** `TensorProto.DataType`. */
export const TYPES = { float32: 1, uint8: 2, int64: 7, string: 8, bool: 9, float64: 11 } as const;
export type TypeName = keyof typeof TYPES;

export interface Tensor {
  readonly type: TypeName;
  readonly shape: readonly number[];
  readonly data: ArrayBufferView | readonly string[];
}

/** An input or output. A dimension that is text takes any size. */
export interface Port {
  readonly name: string;
  readonly type: TypeName;
  readonly shape: readonly (number | string)[];
}

export type Attribute =
  | number
  | { readonly ints: ArrayLike<number> }
  | { readonly strings: readonly string[] }
  | { readonly tensor: Tensor }
  | { readonly graph: GraphParts };

export interface Operation {
  readonly operator: string;
  readonly inputs: readonly string[];
  readonly output: string;
  readonly attributes: Readonly<Record<string, Attribute>>;
}

export interface GraphParts {
  readonly name: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly operations: readonly Operation[];
  readonly constants: ReadonlyMap<string, Tensor>;
}

const IR_VERSION = 10;
const ML_DOMAIN = 'ai.onnx.ml';
const ML_OPERATORS: readonly string[] = ['TreeEnsemble', 'LabelEncoder'];
/** `TreeEnsemble` came with these, and is the only operator for trees that answers in float64. */
const OPERATOR_SETS = { '': 21, [ML_DOMAIN]: 5 };
/** `AttributeProto.AttributeType`. */
const KINDS = { int: 2, tensor: 4, graph: 5, ints: 7, strings: 8 };

function nest(pbf: PbfWriter, field: number, write: () => void): void {
  pbf.writeMessage(field, write, undefined);
}

/** Raw data is little-endian, as the kernels take the host to be. */
function writeTensor(pbf: PbfWriter, { type, shape, data }: Tensor): void {
  for (const size of shape) pbf.writeVarintField(1, size);
  pbf.writeVarintField(2, TYPES[type]);
  if (ArrayBuffer.isView(data)) pbf.writeBytesField(9, bytesOf(data));
  else for (const text of data) pbf.writeStringField(6, text);
}

function writePort(pbf: PbfWriter, { name, type, shape }: Port): void {
  const writeSize = (size: number | string): void =>
    typeof size === 'number' ? pbf.writeVarintField(1, size) : pbf.writeStringField(2, size);
  const writeTensorType = (): void => {
    pbf.writeVarintField(1, TYPES[type]);
    nest(pbf, 2, () => {
      for (const size of shape) nest(pbf, 1, () => writeSize(size));
    });
  };
  pbf.writeStringField(1, name);
  nest(pbf, 2, () => nest(pbf, 1, writeTensorType));
}

function writeAttribute(pbf: PbfWriter, name: string, value: Attribute): void {
  pbf.writeStringField(1, name);
  if (typeof value === 'number') pbf.writeVarintField(3, value);
  else if ('tensor' in value) nest(pbf, 5, () => writeTensor(pbf, value.tensor));
  else if ('graph' in value) nest(pbf, 6, () => writeGraph(pbf, value.graph));
  else if ('ints' in value) pbf.writePackedVarint(8, value.ints as number[]);
  else for (const text of value.strings) pbf.writeStringField(9, text);
  pbf.writeVarintField(20, typeof value === 'number' ? KINDS.int : KINDS[Object.keys(value)[0] as keyof typeof KINDS]);
}

function writeOperation(pbf: PbfWriter, { operator, inputs, output, attributes }: Operation): void {
  for (const input of inputs) pbf.writeStringField(1, input);
  pbf.writeStringField(2, output);
  pbf.writeStringField(3, output);
  pbf.writeStringField(4, operator);
  for (const [name, value] of Object.entries(attributes)) nest(pbf, 5, () => writeAttribute(pbf, name, value));
  if (ML_OPERATORS.includes(operator)) pbf.writeStringField(7, ML_DOMAIN);
}

function writeGraph(pbf: PbfWriter, graph: GraphParts): void {
  for (const operation of graph.operations) nest(pbf, 1, () => writeOperation(pbf, operation));
  pbf.writeStringField(2, graph.name);
  for (const [name, tensor] of graph.constants) {
    nest(pbf, 5, () => {
      writeTensor(pbf, tensor);
      pbf.writeStringField(8, name);
    });
  }
  for (const port of graph.inputs) nest(pbf, 11, () => writePort(pbf, port));
  for (const port of graph.outputs) nest(pbf, 12, () => writePort(pbf, port));
}

export function encodeOnnx(graph: GraphParts, metadata: Readonly<Record<string, string>>): Uint8Array {
  const pbf = new PbfWriter();
  pbf.writeVarintField(1, IR_VERSION);
  pbf.writeStringField(2, 'treefit');
  nest(pbf, 7, () => writeGraph(pbf, graph));
  for (const [domain, version] of Object.entries(OPERATOR_SETS)) {
    nest(pbf, 8, () => {
      pbf.writeStringField(1, domain);
      pbf.writeVarintField(2, version);
    });
  }
  for (const [key, value] of Object.entries(metadata)) {
    nest(pbf, 14, () => {
      pbf.writeStringField(1, key);
      pbf.writeStringField(2, value);
    });
  }
  return pbf.finish().slice();
}
