import type { Tree } from '../tree/tree.js';
import { surveyQuickly } from './sum-within.js';

/** In a smaller tree, making the views that `surveyQuickly` reads takes longer than it saves. */
const FEWEST_NODES = 500;

/** The quicker check of a tree's arrays, where it pays. */
export const chooseSurvey = (tree: Tree): typeof surveyQuickly | undefined =>
  tree.childCounts.length >= FEWEST_NODES ? surveyQuickly : undefined;
