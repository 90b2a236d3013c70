// What an error suggests: a name in place of one that it does not know, or a way to keep within a limit.

import { LIMIT_ADVICE } from './limit-advice.js';
import { suggest } from './suggest.js';
import { suggestOption } from './suggest-option.js';

const ALL_HINTS = { suggest, suggestOption, limitAdvice: LIMIT_ADVICE };

export const hints: Partial<typeof ALL_HINTS> = ALL_HINTS;
