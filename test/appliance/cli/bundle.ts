import { mkdtempSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { packagePath } from '../../../appliance/support/assets.js';

const DIST = packagePath('dist');
/** It finds the built-in skills from its own place, and must find the bundled ones. */
const SKILL_LOADER = join(DIST, 'appliance/cli/skills.js');

/** Every other module goes on finding its scripts and data in dist/. */
function inPlace({ path }) {
  if (!path.startsWith(`${DIST}/`) || path === SKILL_LOADER) return undefined;
  return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))) };
}

/**
 * The built command in a few files. Node spends half of a short command on finding and loading 400 modules, and the
 * fast tier starts hundreds of commands. The other tiers start dist/ itself.
 */
export async function bundleCommand(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'command-'));
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'package.json'), '{"type":"module"}');
  const skills = readdirSync(packagePath('skills')).map((name) => join(DIST, 'skills', name, 'index.js'));
  await build({
    entryPoints: [join(DIST, 'appliance/cli/main.js'), join(DIST, 'bench/command.js'), ...skills],
    outbase: DIST,
    outdir: folder,
    chunkNames: 'appliance/cli/[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    // These load files that lie beside them.
    external: ['better-sqlite3', 'node-llama-cpp', 'ssh2', 'web-tree-sitter', '@huggingface/gguf'],
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    plugins: [{ name: 'in-place', setup: (bundler) => bundler.onLoad({ filter: /\/dist\/.*\.js$/ }, inPlace) }],
  });
  return join(folder, 'appliance/cli/main.js');
}
