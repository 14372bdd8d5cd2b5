import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { Refusal, messageOf } from '../../../appliance/sdk.js';

/** An element with its namespace resolved, so that no reader depends on a prefix. */
export interface Element {
  name: string;
  ns: string;
  /** By name as written, without namespace declarations. */
  attributes: Record<string, string>;
  /** The prefixes in scope; the default namespace is under ''. */
  scope: Record<string, string>;
  children: (Element | string)[];
}

type Parsed = Record<string, unknown>;

const MAX_DEPTH = 100;

// Entities are decoded here and not by the parser, whose expansion limits count even `&lt;` and which knows HTML's names.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  trimValues: false,
  parseTagValue: false,
  processEntities: false,
  cdataPropName: '#cdata',
  ignoreDeclaration: true,
  ignorePiTags: true,
  maxNestedTags: MAX_DEPTH,
  jPath: false,
});

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export function decodeEntities(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(x[\da-fA-F]+|\d+));/g, (_, name?: string, code?: string) => {
    const point = Number(`0${code}`);
    return ENTITIES[name ?? ''] ?? String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd);
  });
}

function adopt(node: Parsed, outer: Record<string, string>): Element | string {
  if ('#text' in node) return decodeEntities(String(node['#text']));
  if ('#cdata' in node) return (node['#cdata'] as Record<string, string>[]).map((part) => part['#text']).join('');
  const tag = Object.keys(node).find((key) => key !== ':@') ?? '';
  const attributes: Record<string, string> = {};
  let scope = outer;
  for (const [key, raw] of Object.entries((node[':@'] ?? {}) as Record<string, string>)) {
    const value = decodeEntities(raw.replace(/[\t\n]/g, ' '));
    if (key === 'xmlns' || key.startsWith('xmlns:')) scope = { ...scope, [key.slice(6)]: value };
    else attributes[key] = value;
  }
  const colon = tag.indexOf(':');
  const children = (node[tag] as Parsed[]).map((child) => adopt(child, scope));
  return { name: tag.slice(colon + 1), ns: scope[tag.slice(0, Math.max(colon, 0))] ?? '', attributes, scope, children };
}

function refuseDoctype(text: string, source: string): void {
  if (!/<!DOCTYPE/i.test(text)) return;
  // The words are harmless in a comment, or in a script's CDATA.
  for (const [token] of text.matchAll(/<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<!DOCTYPE/gi)) {
    if (token.toUpperCase() !== '<!DOCTYPE') continue;
    throw new Refusal(
      `${source} has a DOCTYPE, which no SCAP file or checklist has.`,
      'It may be a web page saved in place of the download: fetch it again, or remove the DOCTYPE.',
    );
  }
}

function parseValid(text: string, source: string): Parsed[] {
  try {
    return parser.parse(text) as Parsed[];
  } catch (error) {
    const cause = /nested/i.test(messageOf(error)) ? `it nests deeper than ${MAX_DEPTH} elements` : messageOf(error);
    throw new Refusal(`${source} cannot be read: ${cause.slice(0, 200)}.`, 'Check that it is the file you meant.');
  }
}

/** `source` names the text in messages. `scope` is for a fragment that was cut from a larger document. */
export function parseXml(text: string, source: string, scope: Record<string, string> = {}): Element {
  if (!/^\s*</.test(text)) throw new Refusal(`${source} is not XML.`, 'Check that it is the file you meant.');
  refuseDoctype(text, source);
  const valid = XMLValidator.validate(text);
  if (valid !== true) {
    const { msg, line } = valid.err;
    const cause = /^(Invalid '\[|Unclosed tag)/.test(msg)
      ? 'it ends before its elements close'
      : `line ${line}: ${msg}`;
    throw new Refusal(
      `${source} is not well-formed XML (${cause.slice(0, 200)})`,
      'It may have been cut off in transfer: copy it again and compare its checksum.',
    );
  }
  const root = parseValid(text, source)
    .map((node) => adopt(node, scope))
    .find(isElement);
  if (!root) throw new Refusal(`${source} holds no XML element.`, 'Check that it is the file you meant.');
  return root;
}

function isElement(node: Element | string): node is Element {
  return typeof node !== 'string';
}

export function children(parent: Element | undefined, name?: string): Element[] {
  return (parent?.children ?? []).filter(isElement).filter((node) => name === undefined || node.name === name);
}

export function child(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((node): node is Element => isElement(node) && node.name === name);
}

/** Elements below `parent`, in document order. */
export function descendants(parent: Element | undefined, name?: string, found: Element[] = []): Element[] {
  for (const node of parent?.children ?? []) {
    if (!isElement(node)) continue;
    if (name === undefined || node.name === name) found.push(node);
    descendants(node, name, found);
  }
  return found;
}

export function textOf(node: Element | string | undefined): string {
  return typeof node === 'string' ? node : (node?.children.map(textOf).join('') ?? '');
}

/** The trimmed text of the first child of that name; empty where there is none. */
export function childText(parent: Element | undefined, name: string): string {
  return textOf(child(parent, name)).trim();
}

/** An `xsd:boolean` attribute. */
export function flag(node: Element, name: string, absent = false): boolean {
  const value = node.attributes[name];
  return value === undefined ? absent : /^(true|1)$/i.test(value.trim());
}
