// Compiles the source into dist/, with its scripts, prompts, data and the SDK's types. `npm run typecheck` checks types.
import { chmodSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { buildPage } from './build-page.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const compilerOptions = {
  target: 'ES2023',
  module: 'ESNext',
  verbatimModuleSyntax: true,
  jsx: 'react-jsx',
  jsxImportSource: 'preact',
};

/** The files that this build has written, and their folders, as paths under dist/. */
const built = new Set();

/** Replaces the file in one step, so that a running service never loads half of it. */
function emit(path, data) {
  const out = join(root, 'dist', path);
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(`${out}.${process.pid}`, data, { mode: path.endsWith('.sh') ? 0o755 : 0o644 });
  if (path === 'appliance/cli/main.js') chmodSync(`${out}.${process.pid}`, 0o755);
  renameSync(`${out}.${process.pid}`, out);
  for (let part = path; part !== '.'; part = dirname(part)) built.add(part);
}

const page = 'appliance/web/page/';
for (const [name, data] of buildPage(root, page)) emit(`appliance/web/public/${name}`, data);

// These need the development tools, and run from a checkout.
const checkoutOnly = /^bench\/(?:speed|servers|content)\//;

for (const folder of ['appliance', 'skills', 'bench']) {
  for (const entry of readdirSync(join(root, folder), { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name).slice(root.length);
    if (path.startsWith(page) || checkoutOnly.test(path)) continue;
    const source = readFileSync(join(root, path));
    if (!/\.tsx?$/.test(path)) emit(path, source);
    else if (!path.endsWith('.d.ts')) {
      emit(
        path.replace(/tsx?$/, 'js'),
        ts.transpileModule(source.toString(), { compilerOptions, fileName: path }).outputText,
      );
    }
  }
}

const { options } = ts.convertCompilerOptionsFromJson(
  JSON.parse(readFileSync(join(root, 'tsconfig.json'), 'utf8')).compilerOptions,
  root,
);
const types = {
  ...options,
  declaration: true,
  emitDeclarationOnly: true,
  noCheck: true,
  typeRoots: [join(root, 'node_modules/@types')],
};
const { diagnostics } = ts
  .createProgram([join(root, 'appliance/sdk.ts')], types)
  .emit(undefined, (path, text) => emit(relative(join(root, 'dist'), path), text));
for (const { file, messageText } of diagnostics) {
  console.error(`The SDK has no types for ${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
  process.exitCode = 1;
}

// What has lost its source would still be packed, or be found as a skill. A name that ends in a process id is a file
// that another build is writing.
for (const path of readdirSync(join(root, 'dist'), { recursive: true })) {
  if (!built.has(path) && !built.has(path.replace(/\.\d+$/, '')))
    rmSync(join(root, 'dist', path), { recursive: true, force: true });
}
