const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"' };
const TOKEN = /<(\/?)(\w+)((?: [\w-]+="[^"<]*")*)(\/?)>|((?:[^<>&\p{Cc}\p{Cs}]|\n|&(?:amp|lt|gt|quot);)+)/guy;
const TAGS = ['svg', 'title', 'desc', 'g', 'rect', 'text', 'path', 'line', 'polyline', 'circle'];

/** The elements of a picture in order, as { tag, text, ...attributes }. Throws unless it is well formed and inert. */
export function readSvg(svg) {
  const elements = [];
  const open = [];
  let length = 0;
  for (const [token, isClosing, tag, attributes, isEmpty, text] of svg.matchAll(TOKEN)) {
    length += token.length;
    if (text !== undefined) {
      if (open.length > 0) open.at(-1).text += text.replace(/&(\w+);/g, (_, name) => ENTITIES[name]);
    } else if (isClosing) {
      if (open.pop().tag !== tag) throw new Error(`Stray ${token}`);
    } else {
      if (!TAGS.includes(tag) || /NaN|Infinity|undefined|(width|height)="-/.test(attributes)) throw new Error(token);
      const pairs = Array.from(attributes.matchAll(/([\w-]+)="([^"]*)"/g), ([, key, value]) => [
        key,
        Number.isNaN(+value) ? value : +value,
      ]);
      elements.push({ ...Object.fromEntries(pairs), tag, text: '' });
      if (!isEmpty) open.push(elements.at(-1));
    }
  }
  if (length < svg.length || open.length > 0) throw new Error(`Malformed at ${svg.slice(length, length + 40)}`);
  return elements;
}

export const tagged = (svg, name) => readSvg(svg).filter(({ tag }) => tag === name);
export const textsOf = (svg) => tagged(svg, 'text').map(({ text }) => text);
