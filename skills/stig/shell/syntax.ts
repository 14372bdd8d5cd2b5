/** The parsed script as plain objects, which outlast the parser's tree and are cheap to walk again. */
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Language, type Node, Parser } from 'web-tree-sitter';

export interface Syntax {
  type: string;
  text: string;
  /** Its place in the script. */
  start: number;
  /** Its role in its parent. */
  field: string | null;
  /** Not a keyword or a mark. */
  named: boolean;
  children: Syntax[];
}

export const fields = (node: Syntax, name: string): Syntax[] => node.children.filter(({ field }) => field === name);
export const parts = (node: Syntax): Syntax[] => node.children.filter(({ named, type }) => named && type !== 'comment');
export const descendants = (node: Syntax): Syntax[] => [node, ...node.children.flatMap(descendants)];

// V8 would spend seconds on optimising the grammar's huge lexer, and a command cannot exit until it has.
setFlagsFromString('--liftoff-only');
await Parser.init();
const parser = new Parser().setLanguage(
  await Language.load(createRequire(import.meta.url).resolve('tree-sitter-bash/tree-sitter-bash.wasm')),
);

function plain(node: Node, field: string | null): Syntax {
  const children = node.children.flatMap((child, at) => (child ? plain(child, node.fieldNameForChild(at)) : []));
  return { type: node.type, text: node.text, start: node.startIndex, field, named: node.isNamed, children };
}

/** Any text gives a tree. In one that `hasError`, the parser has made what it could of the rest. */
export function parse(text: string): Syntax & { hasError: boolean } {
  const tree = parser.parse(text);
  if (!tree) throw new Error('The shell parser has no grammar.');
  try {
    return { ...plain(tree.rootNode, null), hasError: tree.rootNode.hasError };
  } finally {
    tree.delete();
  }
}

const ONE_PIECE = /^(?:(?:raw_|ansi_c_)?string|(?:command|process)_substitution|expansion|comment)$/;

/** The text with the inside of each quotation, substitution and escape blanked, so that only its own separators show. */
export function blanked(text: string): string {
  const pieces = descendants(parse(text)).filter(({ type, text }) => ONE_PIECE.test(type) && text.length > 2);
  const blank = (rest: string, { start, text: { length } }: Syntax): string =>
    rest.slice(0, start + 1) + '_'.repeat(length - 2) + rest.slice(start + length - 1);
  return pieces.reduce(blank, text).replace(/\\./g, '__');
}

/** The grammar takes a word that a backslash continues on the next line for two. */
function cutsAWord({ children }: Syntax, script: string): boolean {
  return children.some(
    (child, at) =>
      (at > 0 &&
        /\S\\\n$/.test(script.slice(Math.max(0, child.start - 3), child.start)) &&
        /^(?:argument|destination)$/.test(child.field ?? '')) ||
      cutsAWord(child, script),
  );
}

/** Nothing where the parser cannot be trusted with it. */
export function syntaxOf(script: string): Syntax | undefined {
  // The grammar takes the brace of `! { …; }` for a command. Both branches are followed, so the `!` can go.
  const text = script
    .replace(/(^|\s)! (?=\s*\{\s)/g, '$1')
    // Nor can it read a slash in these quotes as the pattern of a substitution.
    .replace(/(?<=\$\{\w+\/\/?)\$'\/'/g, '\\/');
  const syntax = parse(text);
  return syntax.hasError || cutsAWord(syntax, text) ? undefined : syntax;
}
