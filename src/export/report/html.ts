// Markup is a type of its own, so that any plain string on its way into the page is escaped.

import { escapeXml } from '../svg.js';

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** False and null are left out. */
export type Content = Markup | string | false | null | readonly Content[];

function write(content: Content): string {
  if (content instanceof Markup) return content.text;
  return typeof content === 'string' ? escapeXml(content) : (content || []).map(write).join('');
}

export function html(pieces: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(pieces.reduce((text, piece, index) => text + write(contents[index - 1]) + piece));
}

export function section(title: string, ...contents: Content[]): Markup {
  return html`<section><h2>${title}</h2>\n${contents}</section>\n`;
}

export function paragraph(...sentences: (string | false)[]): Markup {
  return html`<p>${sentences.filter(Boolean).join(' ')}</p>\n`;
}

/** `svg` comes from our own charts, which escape what they are given. */
export function figure(svg: string, caption?: string): Markup {
  return html`<figure>${new Markup(svg)}${caption ? html`<figcaption>${caption}</figcaption>` : null}</figure>\n`;
}

/** For what must not be shrunk to fit. */
export function scrolled(content: Content): Markup {
  return html`<div class="scroll">${content}</div>\n`;
}

export function gallery(figures: readonly Content[]): Markup {
  return html`<div class="gallery">${figures}</div>\n`;
}

/** The first cell of a row names it. */
export function table(titles: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const lines = rows.map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`,
  );
  const head = titles.map((title) => html`<th scope="col">${title}</th>`);
  return scrolled(html`<table><thead><tr>${head}</tr></thead><tbody>\n${lines}</tbody></table>`);
}

export function facts(kind: 'scores' | 'settings', pairs: readonly (readonly [string, string])[]): Markup {
  return html`<dl class="${kind}">${pairs.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>\n`;
}

const STYLE = `
body { max-width: 1240px; margin: 0 auto; padding: 16px 16px 48px; background: #fff; color: #1a1a1a;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 16px 0 4px; font-size: 28px; line-height: 1.25 }
h2 { margin: 40px 0 8px; padding-bottom: 4px; border-bottom: 1px solid #ddd; font-size: 21px }
p, ul { max-width: 56em; margin: 8px 0; color: #444 }
.basis { margin: 16px 0; padding: 10px 14px; border-left: 4px solid #0072b2; background: #eef5fa; color: inherit }
.basis.warning { border-color: #d55e00; background: #fdf1e8 }
.gallery { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr)); gap: 20px; margin: 16px 0 }
figure { margin: 0 }
.gallery figure { max-width: 510px }
.gallery svg { width: 100%; height: auto }
figcaption { padding: 0 12px; color: #555; font-size: 13px }
.scroll { overflow-x: auto }
table { margin: 12px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid #eee; text-align: left; overflow-wrap: break-word }
td { white-space: nowrap }
thead th { border-color: #bbb; color: #555; font-weight: normal }
tbody th { max-width: 18em; font-weight: 500 }
svg { display: block }
dt { color: #555; font-size: 13px }
dd { margin: 0 }
.scores { display: flex; flex-wrap: wrap; gap: 8px }
.scores div { min-width: 122px; padding: 8px 12px; border-radius: 6px; background: #f4f5f6 }
.scores dd { font-size: 22px }
.settings { display: grid; grid-template-columns: repeat(auto-fill, minmax(160px, 1fr)); gap: 8px 16px }
@media (max-width: 600px) { .scroll figure svg { zoom: 0.7 } th, td { padding-right: 10px } }
@media print { figure, tr { break-inside: avoid } h2 { break-after: avoid } figure svg { max-width: 100%; height: auto } }
`;

export function writePage(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
${body}</body>
</html>
`.text;
}
