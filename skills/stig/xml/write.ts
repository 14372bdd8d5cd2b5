import type { Element } from './parse.js';

type Attributes = Record<string, string | undefined>;

/** Characters that XML 1.0 cannot hold in any form. */
const UNWRITABLE = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ESCAPES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;' };

export const DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

function escape(text: string, special: RegExp): string {
  return text.replace(UNWRITABLE, '\ufffd').replace(special, (sign) => ESCAPES[sign] ?? `&#${sign.charCodeAt(0)};`);
}

export function escapeText(text: string): string {
  return escape(text, /[<>&\r]/g);
}

/** An element around markup that is already written. An undefined attribute is left out. */
export function tag(name: string, attributes: Attributes = {}, ...markup: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escape(value, /[<>&"\t\n\r]/g)}"`,
  );
  return `<${name}${written.join('')}>${markup.join('')}</${name}>`;
}

/** An element around text. */
export function leaf(name: string, text: string, attributes: Attributes = {}): string {
  return tag(name, attributes, escapeText(text));
}

/** Writes a parsed element again, inside a parent whose default namespace is `outerNs`. */
export function serialise(node: Element, outerNs = ''): string {
  const attributes: Attributes = { xmlns: node.ns === outerNs ? undefined : node.ns, ...node.attributes };
  for (const key of Object.keys(node.attributes)) {
    const [prefix = '', local] = key.split(':');
    if (local && prefix !== 'xml') attributes[`xmlns:${prefix}`] = node.scope[prefix];
  }
  const hasElements = node.children.some((part) => typeof part !== 'string');
  const inner = node.children.map((part) => {
    if (typeof part !== 'string') return serialise(part, node.ns);
    return hasElements && !part.trim() ? '' : escapeText(part);
  });
  return tag(node.name, attributes, inner.join(''));
}
