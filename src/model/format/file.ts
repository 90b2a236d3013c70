// The binary model file, as docs/model-format.md specifies it. Arrays are copied raw: like the kernels, this takes
// the host to be little-endian.

import { bytesOf } from '../../core/arrays.js';
import { TreefitError } from '../../core/errors.js';
import { listKeptArrays } from '../kept-targets.js';
import type { ModelState } from '../state.js';
import { dropPlaceholders } from '../tree/statistics.js';
import { buildTree, type CompactArray, TREE_FIELDS } from '../tree/tree.js';
import { listTables } from './derived.js';
import { FORMAT_VERSION, writeHeader } from './header.js';
import { checksum } from './node-checksum.js';
import { createCopier } from './node-copier.js';
import { refuseModel } from './refusals.js';
import { validateModel, validateVersion } from './validate.js';

/** "\x89TREEFIT". No text starts with that first byte. */
const MAGIC = [0x89, 0x54, 0x52, 0x45, 0x45, 0x46, 0x49, 0x54];
const VERSION_AT = 8;
const FILE_LENGTH_AT = 12;
const HEADER_LENGTH_AT = 20;
const HEADER_AT = 24;
/** A type tag of one byte and a count of four. */
const ARRAY_PREFIX_SIZE = 5;
const CHECKSUM_SIZE = 4;

/** A type's tag is its index. */
export const ARRAY_TYPES = [Uint8Array, Uint16Array, Uint32Array, Float32Array, Float64Array];

export function encodeModel(state: ModelState): Uint8Array {
  // JSON escapes lone surrogates, which UTF-8 could not hold.
  const header = new TextEncoder().encode(JSON.stringify(writeHeader(state)));
  const arrays = state.trees
    .map((tree) => dropPlaceholders(state, tree))
    .flatMap((tree) => TREE_FIELDS.map((field) => tree[field]))
    .concat(listKeptArrays(state.kept));
  arrays.unshift(...listTables(state.schema));
  const arraysSize = arrays.reduce((size, array) => size + ARRAY_PREFIX_SIZE + array.byteLength, 0);
  const bytes = new Uint8Array(HEADER_AT + header.length + arraysSize + CHECKSUM_SIZE);
  const view = new DataView(bytes.buffer);
  bytes.set(MAGIC);
  view.setUint32(VERSION_AT, FORMAT_VERSION, true);
  view.setBigUint64(FILE_LENGTH_AT, BigInt(bytes.length), true);
  view.setUint32(HEADER_LENGTH_AT, header.length, true);
  bytes.set(header, HEADER_AT);
  let offset = HEADER_AT + header.length;
  for (const array of arrays) {
    bytes[offset] = ARRAY_TYPES.findIndex((type) => array instanceof type);
    view.setUint32(offset + 1, array.length, true);
    bytes.set(bytesOf(array), offset + ARRAY_PREFIX_SIZE);
    offset += ARRAY_PREFIX_SIZE + array.byteLength;
  }
  view.setInt32(offset, checksum(bytes.subarray(0, offset)), true);
  return bytes;
}

export function decodeModel(source: Uint8Array | ArrayBuffer): ModelState {
  const bytes = ArrayBuffer.isView(source) ? bytesOf(source) : new Uint8Array(source);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const version = checkEnvelope(bytes, view);
  const end = bytes.length - CHECKSUM_SIZE;
  const copy = createCopier();
  let offset = HEADER_AT;

  /** Every length in the file passes through here before anything is allocated for it. It gives the start. */
  function skip(size: number): number {
    if (size > end - offset) refuseModel('it promises more data than it holds');
    offset += size;
    return offset - size;
  }

  function takeArray(): CompactArray {
    const tag = bytes[skip(ARRAY_PREFIX_SIZE)];
    const type = ARRAY_TYPES[tag] ?? refuseModel(`one of its arrays has the unknown type ${tag}`);
    const length = view.getUint32(offset - 4, true);
    return copy(type, bytes, skip(length * type.BYTES_PER_ELEMENT), offset);
  }

  // Browsers do not decode shared memory, hence the copy.
  const header = parseHeader(bytes.slice(skip(view.getUint32(HEADER_LENGTH_AT, true)), offset));
  const state = validateModel(header, version, {
    readTable: takeArray,
    readTree: () => buildTree(takeArray),
    readKeptArray: takeArray,
  });
  if (offset < end) refuseModel(`it holds more data than its ${state.trees.length} trees`);
  return state;
}

/** Gives the format version. */
function checkEnvelope(bytes: Uint8Array, view: DataView): number {
  if (bytes.length === 0) refuseFile('The model file is empty.');
  if (bytes.subarray(0, MAGIC.length).some((byte, index) => byte !== MAGIC[index])) {
    refuseFile('This is not a treefit model: it does not start as a model file does.');
  }
  if (bytes.length < HEADER_AT + CHECKSUM_SIZE) refuseFile(`The model file is truncated at ${bytes.length} bytes.`);
  const version = validateVersion(view.getUint32(VERSION_AT, true));
  const promised = view.getBigUint64(FILE_LENGTH_AT, true);
  if (promised !== BigInt(bytes.length)) {
    const fault = promised > bytes.length ? 'truncated' : 'too long';
    refuseFile(`The model file is ${fault}: it has ${bytes.length} bytes and should have ${promised}. Copy it again.`);
  }
  const end = bytes.length - CHECKSUM_SIZE;
  if (checksum(bytes.subarray(0, end)) !== view.getInt32(end, true)) {
    refuseFile('The model file is corrupt: its checksum does not match. Copy or save it again.');
  }
  return version;
}

function parseHeader(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    return refuseModel('its header is not JSON in UTF-8');
  }
}

function refuseFile(message: string): never {
  throw new TreefitError('INVALID_MODEL', message);
}
