/** A page's size matters more than the time that it takes to check a large model. */
export const chooseSurvey = (): undefined => undefined;
