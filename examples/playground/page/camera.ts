// Pans and zooms an element's view of a plane.

import { select } from 'd3-selection';
import { type ZoomTransform, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';

export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** The least bounds how many boxes can be in view. */
const SCALES: [number, number] = [0.15, 2];
const MARGIN = 16;

export class Camera {
  readonly #element: HTMLElement;
  readonly #zoom = zoom<HTMLElement, unknown>()
    .scaleExtent(SCALES)
    .clickDistance(4)
    // The wheel alone scrolls the page.
    .filter((event) => (event.type === 'wheel' ? event.ctrlKey || event.metaKey : !event.button))
    .wheelDelta(({ deltaY }: WheelEvent) => -Math.sign(deltaY) * Math.min(0.3, Math.abs(deltaY) / 50));

  constructor(element: HTMLElement, onMove: () => void) {
    this.#element = element;
    select(element).call(this.#zoom.on('zoom', onMove)).on('dblclick.zoom', null);
    new ResizeObserver(onMove).observe(element);
  }

  get transform(): ZoomTransform {
    return zoomTransform(this.#element);
  }

  /** The part of the plane that is in view. */
  get view(): Area {
    const [left, top] = this.transform.invert([0, 0]);
    const [right, bottom] = this.transform.invert([this.#element.clientWidth, this.#element.clientHeight]);
    return { left, top, right, bottom };
  }

  /** Moves the view, in the plane's units. */
  pan(across: number, down: number): void {
    this.#zoom.translateBy(select(this.#element), -across, -down);
  }

  zoomBy(factor: number): void {
    this.#zoom.scaleBy(select(this.#element), factor);
  }

  /** Pans no further than it takes. */
  reveal({ left, top, right, bottom }: Area): void {
    const { view } = this;
    const shift = (toStart: number, toEnd: number): number => Math.min(toStart - MARGIN, Math.max(0, toEnd + MARGIN));
    this.pan(shift(left - view.left, right - view.right), shift(top - view.top, bottom - view.bottom));
  }

  /** Centres the area, as large as fits between `leastScale` and its natural size. */
  frame({ left, top, right, bottom }: Area, leastScale = SCALES[0]): void {
    const { clientWidth, clientHeight } = this.#element;
    const fitting = Math.min(clientWidth / (right - left + 2 * MARGIN), clientHeight / (bottom - top + 2 * MARGIN));
    const framed = zoomIdentity
      .translate(clientWidth / 2, clientHeight / 2)
      .scale(Math.max(leastScale, Math.min(1, fitting)))
      .translate(-(left + right) / 2, -(top + bottom) / 2);
    this.#zoom.transform(select(this.#element), framed);
  }
}
