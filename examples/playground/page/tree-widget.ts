// A tree that folds, pans and zooms. Only the boxes in view are in the page, so its size does not slow a pan.

import { extent } from 'd3-array';
import { select } from 'd3-selection';
import type { DecisionStep, TreeNode } from 'treefit';
import { type Area, Camera } from './camera.js';
import { byId } from './dom.js';
import { BOX, GAP, keyOf, layOut, type Place } from './tree-layout.js';

const LEGIBLE_SCALE = 0.75;
const ZOOM_STEP = 1.3;
const PAN_STEP = 120;
const PANS: Readonly<Record<string, [number, number]>> = {
  ArrowLeft: [-PAN_STEP, 0],
  ArrowRight: [PAN_STEP, 0],
  ArrowUp: [0, -PAN_STEP],
  ArrowDown: [0, PAN_STEP],
};

function areaOf(places: readonly Place[]): Area {
  const [left, right] = extent(places, ({ y }) => y) as [number, number];
  const [top, bottom] = extent(places, ({ x }) => x) as [number, number];
  return { left, right: right + BOX.width, top: top - BOX.height / 2, bottom: bottom + BOX.height / 2 };
}

export class TreeWidget {
  readonly #element = byId('tree');
  readonly #camera = new Camera(this.#element, () => this.#draw());
  #root!: TreeNode;
  #drawBox!: (place: Place) => HTMLElement;
  #places: Place[] = [];
  #active!: Place;
  /** Nodes above this depth are unfolded, but for those in `#choices`. */
  #levels = 0;
  readonly #choices = new Map<string, boolean>();
  #taken = new Set<string>();

  constructor() {
    this.#element.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event)) event.preventDefault();
    };
    byId('zoom-in').onclick = () => this.#camera.zoomBy(ZOOM_STEP);
    byId('zoom-out').onclick = () => this.#camera.zoomBy(1 / ZOOM_STEP);
    byId('fit').onclick = () => this.#frame();
    byId('fold').onclick = () => this.#unfoldTo(1);
    byId('unfold').onclick = () => this.#unfoldTo(Infinity);
  }

  show(root: TreeNode, drawBox: (place: Place) => HTMLElement): void {
    [this.#root, this.#drawBox] = [root, drawBox];
    this.#taken.clear();
    this.#element.replaceChildren();
    this.#unfoldTo(3);
  }

  /** Unfolds and marks a record's way down, and brings its end into view. */
  markPath(steps: readonly DecisionStep[]): void {
    const keys = steps.map(({ node, child, value }) => keyOf(child, node, value));
    this.#taken = new Set(keys.length > 0 ? [keyOf(this.#root.id), ...keys] : []);
    this.#choices.clear();
    for (const key of this.#taken) this.#choices.set(key, true);
    this.#arrange(keys.at(-1));
    const path = this.#places.filter(({ data }) => this.#taken.has(data.key));
    this.#frame(LEGIBLE_SCALE, path);
  }

  #unfoldTo(levels: number): void {
    this.#levels = levels;
    this.#choices.clear();
    this.#arrange();
    this.#frame(LEGIBLE_SCALE);
  }

  #arrange(activeKey?: string): void {
    this.#places = layOut(this.#root, (key, depth) => this.#choices.get(key) ?? depth < this.#levels);
    this.#active = this.#places.find(({ data }) => data.key === activeKey) ?? this.#places[0];
  }

  /** Shows all that is unfolded, or failing that the path, or at least the active node. */
  #frame(leastScale?: number, path: readonly Place[] = []): void {
    this.#camera.frame(areaOf(this.#places), leastScale);
    if (path.length > 0) this.#camera.reveal(areaOf(path));
    this.#moveTo(this.#active);
  }

  #moveTo(place: Place | null | undefined): void {
    this.#active = place ?? this.#active;
    this.#camera.reveal(areaOf([this.#active]));
  }

  #toggle(place: Place): void {
    this.#choices.set(place.data.key, !place.children);
    this.#arrange(place.data.key);
    // The box stays where it is, and the rest of the tree moves around it.
    this.#camera.pan(0, this.#active.x - place.x);
    if (this.#active.children) this.#camera.reveal(areaOf(this.#active.children.slice(0, 3)));
    this.#moveTo(this.#active);
  }

  /** Tells whether the key is one of the tree's. */
  #press({ key, shiftKey }: KeyboardEvent): boolean {
    const [active, places] = [this.#active, this.#places];
    if (shiftKey && key in PANS) this.#camera.pan(...PANS[key]);
    else if (key === 'ArrowDown') this.#moveTo(places[places.indexOf(active) + 1]);
    else if (key === 'ArrowUp') this.#moveTo(places[places.indexOf(active) - 1]);
    else if (key === 'ArrowRight' && active.children) this.#moveTo(active.children[0]);
    else if (key === 'ArrowLeft' && !active.children) this.#moveTo(active.parent);
    else if (['ArrowRight', 'ArrowLeft', 'Enter', ' '].includes(key)) this.#toggle(active);
    else if (key === 'Home') this.#moveTo(places[0]);
    else if (key === 'End') this.#moveTo(places.at(-1));
    else if (key === '+' || key === '=') this.#camera.zoomBy(ZOOM_STEP);
    else if (key === '-') this.#camera.zoomBy(1 / ZOOM_STEP);
    else return false;
    return true;
  }

  #draw(): void {
    if (this.#places.length === 0) return;
    const { view, transform } = this.#camera;
    const isInColumn = ({ y }: Place): boolean => y + BOX.width + GAP.across > view.left && y - GAP.across < view.right;
    const isInRows = (top: number, bottom: number): boolean =>
      bottom + BOX.height > view.top && top - BOX.height < view.bottom;
    const near = this.#places.filter((place) => isInColumn(place) || place === this.#active);
    const shown = near.filter((place) => isInRows(place.x, place.x) || place === this.#active);
    const boxes = select(this.#element)
      .selectChildren<HTMLElement, Place>()
      .data(shown, ({ data }) => data.key)
      .join((entering) => entering.append((place) => this.#drawBox(place)))
      .on('click', (_, place) => this.#toggle(place))
      .classed('taken', ({ data }) => this.#taken.has(data.key))
      .attr('aria-expanded', ({ data, children }) => (data.node.feature === null ? null : Boolean(children)))
      .attr('aria-selected', (place) => place === this.#active)
      .style(
        'transform',
        ({ x, y }) => `translate(${transform.apply([y, x - BOX.height / 2]).join('px,')}px) scale(${transform.k})`,
      );
    const active = boxes.filter((place) => place === this.#active).node() as HTMLElement;
    this.#element.setAttribute('aria-activedescendant', active.id);
    byId('node-facts').textContent = active.ariaLabel;

    // Lines end just outside the view, since the far end may be millions of pixels away.
    const point = (across: number, down: number): string =>
      transform.apply([across, Math.max(view.top - BOX.height, Math.min(view.bottom + BOX.height, down))]).join();
    const drawBranch = ({ parent, x, y }: Place): string =>
      parent && isInRows(Math.min(parent.x, x), Math.max(parent.x, x))
        ? `M${point(y - GAP.across, parent.x)} ${point(y - GAP.across / 2, parent.x)} ${point(y - GAP.across / 2, x)} ${point(y, x)}`
        : '';
    // Branches that leave the view on one side become the same line.
    const drawBranches = (places: Place[]): string => [...new Set(places.map(drawBranch))].join('');
    byId('branches').setAttribute('d', drawBranches(near));
    byId('taken').setAttribute('d', drawBranches(near.filter(({ data }) => this.#taken.has(data.key))));
  }
}
