// The code and kernels that only some fits need. web-load.ts must list each one too.

import * as classic from '../grow/classic.js';
import * as targets from '../grow/targets.js';
import * as boosting from './boosting.js';
import * as refits from './refits.js';
import * as survival from './survival.js';

export const EXTENSIONS = { boosting, classic, refits, survival, targets };
export type Extensions = typeof EXTENSIONS;
