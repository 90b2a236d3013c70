import { TreefitError } from '../../core/errors.js';
import { showValue } from '../../core/show-value.js';
import type { Chunk } from '../byte-source.js';

/** The result is called with each chunk, and then with none. */
export function createDecoder(encoding = 'utf-8', name: string, fatal = true): (chunk?: Chunk) => string {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding, { fatal });
  } catch (cause) {
    const message = `\`encoding\` must be a known one, such as 'windows-1252' or 'gbk', not ${showValue(encoding)}.`;
    throw new TreefitError('INVALID_OPTION', message, { cause });
  }
  return (chunk) => {
    try {
      return typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      const advice = "Save it in UTF-8, or set `encoding`, such as to 'windows-1252', 'utf-16le' or 'gbk'.";
      throw new TreefitError('INVALID_FILE', `The content of ${name} is not ${encoding} text. ${advice}`, { cause });
    }
  };
}
