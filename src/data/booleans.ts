import type { Steps } from '../core/steps.js';
import { type CodedText, recode } from './column.js';
import { spellsBoolean, spellsMissing } from './spelling.js';
import { TextCoder } from './text-coder.js';

/**
 * In a column of nothing but booleans, `NA` is missing as it is among numbers, and `TRUE` beside `true` is one value.
 * A column that keeps to one spelling keeps that spelling.
 */
export function* settleBooleans(text: CodedText): Steps<CodedText> {
  const { codes, texts } = text;
  if (!texts.every((each) => spellsBoolean(each) || spellsMissing(each))) return text;
  const words = texts.filter(spellsBoolean);
  const isMixed = new Set(words.map((word) => word.toLowerCase())).size < words.length;
  if (words.length === 0 || (!isMixed && words.length === texts.length)) return text;
  const coder = new TextCoder('');
  const newCodes = texts.map((each) => (spellsBoolean(each) ? coder.code(isMixed ? each.toLowerCase() : each) : 0));
  return { codes: yield* recode(codes, newCodes, coder.texts.length), texts: coder.texts };
}
