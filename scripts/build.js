// Compiles the source into dist/, with its scripts, prompts, data and the SDK's types. `npm run typecheck` checks types.
import { chmodSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { buildPage } from './build-page.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const compilerOptions = { target: 'ES2023', module: 'ESNext', verbatimModuleSyntax: true };

/** Replaces the file in one step, so that a running service never loads half of it. */
function emit(path, data) {
  const out = join(root, 'dist', path);
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(`${out}.${process.pid}`, data, { mode: path.endsWith('.sh') ? 0o755 : 0o644 });
  if (path === 'appliance/cli/main.js') chmodSync(`${out}.${process.pid}`, 0o755);
  renameSync(`${out}.${process.pid}`, out);
}

const page = 'appliance/web/page/';
for (const [name, data] of buildPage(root, page)) emit(`appliance/web/public/${name}`, data);

for (const folder of ['appliance', 'skills']) {
  for (const entry of readdirSync(join(root, folder), { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name).slice(root.length);
    if (path.startsWith(page)) continue;
    const source = readFileSync(join(root, path));
    if (!path.endsWith('.ts')) emit(path, source);
    else if (!path.endsWith('.d.ts')) {
      emit(path.replace(/ts$/, 'js'), ts.transpileModule(source.toString(), { compilerOptions }).outputText);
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
