import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { Refusal } from '../../../appliance/errors.js';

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

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  trimValues: false,
  parseTagValue: false,
  htmlEntities: true,
  ignoreDeclaration: true,
  ignorePiTags: true,
});

function adopt(node: Parsed, outer: Record<string, string>): Element | string {
  if ('#text' in node) return String(node['#text']);
  const tag = Object.keys(node).find((key) => key !== ':@') ?? '';
  const attributes: Record<string, string> = {};
  let scope = outer;
  for (const [key, value] of Object.entries((node[':@'] ?? {}) as Record<string, string>)) {
    if (key === 'xmlns' || key.startsWith('xmlns:')) scope = { ...scope, [key.slice(6)]: value };
    else attributes[key] = value;
  }
  const colon = tag.indexOf(':');
  const children = (node[tag] as Parsed[]).map((child) => adopt(child, scope));
  return { name: tag.slice(colon + 1), ns: scope[tag.slice(0, Math.max(colon, 0))] ?? '', attributes, scope, children };
}

/** `source` names the text in messages. */
export function parseXml(text: string, source: string): Element {
  const valid = XMLValidator.validate(text);
  if (valid !== true) {
    throw new Refusal(
      `${source} is not well-formed XML (line ${valid.err.line}: ${valid.err.msg.slice(0, 200)})`,
      'It may have been cut off in transfer: copy it again and compare its checksum.',
    );
  }
  const root = (parser.parse(text) as Parsed[]).map((node) => adopt(node, {})).find(isElement);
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
