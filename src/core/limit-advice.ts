/** What to do about data that has too many of something. */
export const LIMIT_ADVICE = {
  rows: 'Use a sample of the rows.',
  features: 'Use fewer columns.',
  cells: 'Use a sample of the rows, or fewer columns.',
  classes: "If it is a quantity, set `task` to 'regression'.",
  categories: 'Leave the column out.',
};
