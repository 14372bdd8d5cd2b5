import { children, parseXml, type Element } from './parse.js';

/** What stands in for an element: '' drops it, undefined keeps it whole. */
type Replacer = (name: string, startTag: string, whole: string) => string | undefined;

interface Tag {
  name: string;
  from: number;
  to: number;
  /** What it does to the depth: 1 opens, -1 closes, 0 is empty. */
  step: number;
}

function* tagsNamed(text: string, names: string[]): Generator<Tag> {
  const opaque = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)/.source;
  const tag = `<(/?)(?:[\\w.-]+:)?(${names.join('|')})(?=[\\s/>])[^<>"']*(?:(?:"[^<"]*"|'[^<']*')[^<>"']*){0,200}>`;
  for (const match of text.matchAll(new RegExp(`${opaque}|${tag}`, 'g'))) {
    const [whole, closes, name] = match;
    if (!name) continue;
    yield { name, from: match.index, to: match.index + whole.length, step: closes ? -1 : whole.endsWith('/>') ? 0 : 1 };
  }
}

/**
 * Replaces outermost elements by local name, without parsing. Most of a data stream is never needed, and this passes
 * over it far faster than the parser. An element that never closes stays, for the parser to refuse.
 */
export function skim(text: string, names: string[], replace: Replacer): string {
  const kept: string[] = [];
  let done = 0;
  let open: Tag | undefined;
  let depth = 0;
  for (const tag of tagsNamed(text, names)) {
    if (open ? tag.name !== open.name : tag.step < 0) continue;
    open ??= tag;
    depth += tag.step;
    if (depth > 0) continue;
    const standIn = replace(open.name, text.slice(open.from, open.to), text.slice(open.from, tag.to));
    if (standIn !== undefined) {
      kept.push(text.slice(done, open.from), standIn);
      done = tag.to;
    }
    open = undefined;
  }
  return kept.join('') + text.slice(done);
}

export interface Outline {
  root: Element;
  /** The whole of an element that was deferred; any other is returned as it is. */
  expand: (stub: Element) => Element;
}

interface Plan {
  drop: string[];
  /** These keep their attributes, and lose their children until `expand` is called. */
  defer: string[];
  /** Thins out a deferred element's text before it is parsed. */
  thin?: (text: string) => string;
}

const MARK = 'stigwright-deferred';

export function outline(text: string, source: string, { drop, defer, thin = (part) => part }: Plan): Outline {
  const parts: string[] = [];
  const rest = skim(text, [...drop, ...defer], (name, startTag, whole) =>
    drop.includes(name) ? '' : `${startTag.replace(/\/?>$/, '')} ${MARK}="${parts.push(whole) - 1}"/>`,
  );
  const parse = (part: string, scope?: Record<string, string>): Element => {
    try {
      return parseXml(part, source, scope);
    } catch (error) {
      // Only the whole text gives the line number that the user sees.
      parseXml(text, source);
      throw error;
    }
  };
  return {
    root: parse(rest),
    expand(stub) {
      const part = parts[Number(stub.attributes[MARK])];
      return part === undefined ? stub : parse(thin(part), stub.scope);
    },
  };
}

/** The outermost elements of that name, the root included. */
export function findAll(root: Element, name: string): Element[] {
  return root.name === name ? [root] : children(root).flatMap((node) => findAll(node, name));
}
