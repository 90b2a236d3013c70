// From a row's risk to its survival curve.

import { bisectLeft, bisectRight } from 'd3-array';
import type { RiskGroups, SurvivalCurves } from '../model/survival-curves.js';

/** One group's chances at some steps. Within a period, they fall in proportion to those of all rows. */
function refineCurve({ chances, periodEnds }: RiskGroups, own: readonly number[], steps: readonly number[]): number[] {
  return steps.map((step) => {
    if (step < 0) return 1;
    const period = bisectLeft(periodEnds, step);
    const [before, after] = [chances[periodEnds[period - 1]] ?? 1, chances[periodEnds[period]]];
    const remaining = before > after ? (chances[step] - after) / (before - after) : 0;
    return own[period] + remaining * ((own[period - 1] ?? 1) - own[period]);
  });
}

/**
 * Between two groups' risks, a curve is a blend of theirs. Beyond them all, the odds of the event follow the risk, which
 * needs no power, and so gives the same bits in every engine.
 */
function prepareGroups(groups: RiskGroups, steps: readonly number[]): (risk: number) => number[] {
  const { risks } = groups;
  const curves = groups.groupChances.map((own) => refineCurve(groups, own, steps));
  return (risk) => {
    const above = bisectRight(risks, risk);
    const below = Math.max(0, above - 1);
    if (above === 0 || above === risks.length) {
      const ratio = risks[below] > 0 ? risk / risks[below] : 1;
      return curves[below].map((chance) => chance && chance / (chance + (1 - chance) * ratio));
    }
    const share = (risk - risks[below]) / (risks[above] - risks[below]);
    const higher = curves[above];
    return curves[below].map((chance, place) => chance * (1 - share) + higher[place] * share);
  };
}

/** The function that it gives makes the chances of surviving past each of `times`. */
export function prepareCurves(curves: SurvivalCurves, times: readonly number[]): (risk: number) => number[] {
  const steps = times.map((time) => bisectRight(curves.times, time) - 1);
  if ('risks' in curves) return prepareGroups(curves, steps);
  const hazards = steps.map((step) => curves.hazards[step] ?? 0);
  return (risk) => hazards.map((hazard) => Math.exp(-hazard * risk));
}
