import { TreefitError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { showValue } from '../../core/show-value.js';
import {
  type Attribute,
  type GraphParts,
  type Operation,
  type Port,
  type Tensor,
  TYPES,
  type TypeName,
} from './protobuf.js';

/** The name of a tensor in a graph. */
export type Value = string;

export const ROWS = 'rows';

export function floats(numbers: ArrayLike<number>, shape = [numbers.length]): Tensor {
  return { type: 'float64', shape, data: numbers instanceof Float64Array ? numbers : Float64Array.from(numbers) };
}

export function wholes(numbers: ArrayLike<number | bigint>, shape = [numbers.length]): Tensor {
  return { type: 'int64', shape, data: BigInt64Array.from(numbers, BigInt) };
}

export function refuseExport(reason: string): never {
  throw new TreefitError('NOT_EXPORTABLE', `ONNX cannot express this model exactly: ${reason}`);
}

/** UTF-8 has no lone surrogates, and runtimes end a text at a zero. */
export function checkTexts(texts: readonly string[], what: string): readonly string[] {
  const unfit = texts.find((text) => text.includes('\0') || /\p{Cs}/u.test(text));
  if (unfit === undefined) return texts;
  return refuseExport(`its text cannot hold the ${what} ${showValue(unfit)}. Rename it, and train again.`);
}

/** A graph under construction. Each operation has one output, and gives its name. */
export class Graph implements GraphParts {
  readonly inputs: Port[] = [];
  readonly outputs: Port[] = [];
  readonly operations: Operation[] = [];
  readonly constants = new Map<string, Tensor>();
  readonly name: string;
  #bytes = 0;

  constructor(name: string) {
    this.name = name;
  }

  /** Comes before anything large is made. */
  reserve(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= LIMITS.onnxBytes) return;
    const problem = `The model would pass the ${LIMITS.onnxBytes / 1e9} GB that an ONNX file can hold.`;
    throw new TreefitError('LIMIT_EXCEEDED', `${problem} Prune it, or train fewer or smaller trees.`);
  }

  input(port: Port): Value {
    this.inputs.push(port);
    return port.name;
  }

  output(port: Port, value: Value): void {
    this.outputs.push(port);
    this.operations.push({ operator: 'Identity', inputs: [value], output: port.name, attributes: {} });
  }

  constant(tensor: Tensor): Value {
    const name = `${this.name}_constant_${this.constants.size}`;
    this.constants.set(name, tensor);
    return name;
  }

  /** A runtime that fails at this operation tells its `title`. */
  apply(
    operator: string,
    inputs: readonly (Value | Tensor)[],
    attributes: Record<string, Attribute> = {},
    title = operator,
  ): Value {
    const output = `${this.name}_${this.operations.length} ${title}`;
    const named = inputs.map((input) => (typeof input === 'string' ? input : this.constant(input)));
    this.operations.push({ operator, inputs: named, output, attributes });
    return output;
  }

  cast(value: Value, type: TypeName): Value {
    return this.apply('Cast', [value], { to: TYPES[type] });
  }

  /** 1 where they are, and otherwise 0. */
  isEqual(value: Value, other: Tensor): Value {
    return this.cast(this.apply('Equal', [value, other]), 'float64');
  }

  pickColumns(matrix: Value, columns: ArrayLike<number>): Value {
    return this.apply('Gather', [matrix, wholes(columns)], { axis: 1 });
  }

  joinColumns(matrices: readonly Value[]): Value {
    return this.apply('Concat', matrices, { axis: 1 });
  }

  /** A matrix of one number, with as many rows as `like`. */
  fill(like: Value, width: number, number: number): Value {
    const shape = this.apply('Concat', [this.apply('Shape', [like], { end: 1 }), wholes([width])], { axis: 0 });
    return this.apply('ConstantOfShape', [shape], { value: { tensor: floats([number]) } });
  }
}
