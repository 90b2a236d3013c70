// The note on a calibration or threshold that was chosen on training rows. It goes when that part of the model does.

const CHOSEN = ' was chosen on rows';

export const noteOfOverlap = (part: 'calibration' | 'threshold'): string =>
  `Its ${part}${CHOSEN} that it was trained on, and will not hold on new rows. Use held-out rows.`;

export const isOverlapNote = (note: string): boolean => note.includes(CHOSEN);
