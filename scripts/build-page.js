// Bundles the dashboard for the browser.
import { buildSync } from 'esbuild';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

export const IN_PAGE = ['preact', '@fontsource-variable/inter'];

/** The files that the service serves, as pairs of name and content. */
export function buildPage(root, folder) {
  const { outputFiles } = buildSync({
    entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((name) => join(root, folder, name)),
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    outdir: 'public',
    assetNames: '[name]',
    format: 'esm',
    bundle: true,
    minify: true,
    write: false,
  });
  const licences = IN_PAGE.map((name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'))}`);
  return [
    ...outputFiles.map(({ path, contents }) => [basename(path), contents]),
    ['licences.txt', licences.join('\n\n')],
  ];
}
