// Text enters the page only as text nodes and attribute values, never as markup.

type Child = Node | string | false;

export function byId<Kind extends Element = HTMLElement>(id: string): Kind {
  return document.querySelector(`#${id}`) as Kind;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

export function fill<Parent extends Element>(parent: Parent, children: readonly Child[]): Parent {
  parent.replaceChildren(...children.filter((child) => child !== false));
  return parent;
}

export function hint(text: string): HTMLElement {
  return create('p', { className: 'hint' }, [text]);
}

/** For the style sheet to draw as a length or a shade. */
export function withShare(element: HTMLElement, share: number): HTMLElement {
  element.style.setProperty('--share', String(share));
  return element;
}

export function labelled(label: string, control: HTMLElement): HTMLElement {
  return create('div', {}, [create('label', { htmlFor: control.id }, [label]), control]);
}

export function listOptions(choices: readonly (readonly [value: string, text: string])[]): HTMLOptionElement[] {
  return choices.map(([value, text]) => new Option(text, value));
}

export function onSubmit(form: HTMLElement, act: () => void): void {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    act();
  });
}
