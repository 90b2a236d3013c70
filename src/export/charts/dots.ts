import { group, range } from 'd3-array';
import { type Attributes, element, round } from '../svg.js';

export type Dot = readonly [across: number, down: number];

const LAYERS = 6;

/** As one path of round stubs, which takes a third of the bytes of circles. */
export function drawDots(dots: readonly Dot[], colour: string, size: number, style?: Attributes): string {
  const d = dots.map(([across, down]) => `M${round(across)} ${round(down)}h0`).join('');
  return element('path', { d, stroke: colour, 'stroke-width': size, 'stroke-linecap': 'round', ...style });
}

/** Dots of one path do not darken each other, and the last path hides the rest, so each colour is dealt into layers. */
export function drawLayers(
  dots: readonly Dot[],
  colourOf: (index: number) => string,
  size: number,
  opacity: number,
): string[] {
  return range(LAYERS).flatMap((layer) =>
    Array.from(group(range(layer, dots.length, LAYERS), colourOf), ([colour, members]) =>
      drawDots(
        members.map((index) => dots[index]),
        colour,
        size,
        { opacity },
      ),
    ),
  );
}
