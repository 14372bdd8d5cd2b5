import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';

/** Files that a Bourne shell runs or sources. */
export const SCRIPTS = /\.sh$|[/.](bashrc|profile|bash_profile|rc\.local)$|\/cron\.\w+ly\//;
export const SHEBANG = /^#!.*[/ ](?:ba|da)?sh\b/;

await Parser.init();
const parser = new Parser().setLanguage(
  await Language.load(createRequire(import.meta.url).resolve('tree-sitter-bash/tree-sitter-bash.wasm')),
);

/** The tree lasts only while `read` runs. */
export function withTree<T>(text: string, read: (root: Node) => T): T {
  const tree = parser.parse(text);
  if (!tree) throw new Error('The shell parser has no grammar.');
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
