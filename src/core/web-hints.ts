// In a page, errors list the known names and give no advice, until the main entry brings the hints.

import type * as node from './node-hints.js';

export const hints: typeof node.hints = {};
