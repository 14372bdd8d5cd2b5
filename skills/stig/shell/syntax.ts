/** The parsed script as plain objects, which outlast the parser's tree and are cheap to walk again. */
import type { Node } from 'web-tree-sitter';
import { withTree } from '../subsystems/shell/parse.js';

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

function plain(node: Node, field: string | null): Syntax {
  const children = node.children.flatMap((child, at) => (child ? plain(child, node.fieldNameForChild(at)) : []));
  return { type: node.type, text: node.text, start: node.startIndex, field, named: node.isNamed, children };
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
  const text = script.replace(/(^|\s)! (?=\s*\{\s)/g, '$1');
  const syntax = withTree(text, (root) => (root.hasError ? undefined : plain(root, null)));
  return syntax && !cutsAWord(syntax, text) ? syntax : undefined;
}
