/** Writes a play as YAML in which text stays text, and which ansible-lint accepts. */
import { Document, Scalar, visit } from 'yaml';

/** YAML takes some of these for line breaks and refuses the others, unless they are spelt out. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Ansible's parser misreads or refuses these unless they are in quotes. */
const MISREAD = /^\s*\t|^\s*$|^=$/;
/**
 * A proven script must keep all that ansible-lint refuses: tabs, spaces at a line's end, long lines, and empty lines
 * at the start or in a row. The linter also takes text that is marked `!unsafe` for a template.
 */
const AWKWARD = /\t|[^\S\n](?:\n|$)|[^\n]{121}|^\n|\n{3}|\{[{%#]/;
/** A piece ends at each brace that would open a template. */
const PIECE = /(?:(?!\{[{%#])[^\n]){1,100}\n?|[\n{]/gu;
/** Ansible reads these as they are, so no variable can stand for them. */
const KEYWORDS = /^(?:name|notify|tags|when|failed_when|changed_when|that|register)$/;
const WIDTH = 140;

/** The only way into the playbook for Jinja: any other text that looks like it is marked `!unsafe`. */
export class Jinja {
  constructor(readonly source: string) {}
}

/** Moves each awkward text into `texts`, as a list of short pieces. */
function tidy(value: unknown, texts: Map<string, string>): unknown {
  if (typeof value === 'string' && AWKWARD.test(value)) {
    texts.set(value, texts.get(value) ?? `stigwright_text_${texts.size + 1}`);
    return new Jinja(`{{ ${texts.get(value)} | join | string }}`);
  }
  if (Array.isArray(value)) return value.map((part) => tidy(part, texts));
  if (typeof value !== 'object' || value === null || value instanceof Jinja) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [key, KEYWORDS.test(key) ? part : tidy(part, texts)]),
  );
}

function piecesOf(text: string): Scalar[] {
  return [...text.matchAll(PIECE)].map(([piece]) =>
    Object.assign(new Scalar(piece), { type: Scalar.QUOTE_DOUBLE, tag: '!unsafe' }),
  );
}

export function yamlOf(written: { vars: object }, comments: string[]): string {
  const texts = new Map<string, string>();
  const play = tidy(written, texts) as typeof written;
  const templates = new Set<Scalar>();
  const replacer = (_key: unknown, value: unknown): unknown => {
    if (!(value instanceof Jinja)) return value;
    const node = new Scalar(value.source);
    templates.add(node);
    return node;
  };
  const moved = Object.fromEntries([...texts].map(([text, name]) => [name, piecesOf(text)]));
  const document = new Document([{ ...play, vars: { ...play.vars, ...moved } }], replacer, {
    version: '1.1',
    aliasDuplicateObjects: false,
  });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string' || templates.has(node)) return;
      if (/\{[{%#]/.test(node.value)) node.tag = '!unsafe';
      if (node.value.search(UNPRINTABLE) >= 0 || MISREAD.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  document.commentBefore = comments
    .flatMap((line) => line.match(/\S.{0,110}(?=\s|$)|\S+/g) ?? [])
    .map((line) => ` ${line.trimEnd()}`)
    .join('\n');
  return document
    .toString({ lineWidth: WIDTH, blockQuote: 'literal', directives: false, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
