// Copies the modules that stigwright runs with, as they are built in this checkout.
// Usage: node modules.js PROGRAM_FOLDER yes|no     The last says whether the GPU binaries go along.
import { constants, cpSync, existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const [program, gpu] = process.argv.slice(2);
const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

/** Nested modules have entries of their own. Of a compiler's output only the addon is needed. */
const LEFT_OUT = /^(node_modules|prebuilds|build\/Release\/(?!.*\.node$).*|build\/Release\/test_.*)$/;

function wanted(path, { dev, devOptional, optional }) {
  if (path === '' || dev || devOptional) return false;
  const [, build] = /@node-llama-cpp\/(.*)/.exec(path) ?? [];
  if (build === undefined) return !optional || existsSync(join(root, path));
  const cpu = `linux-${process.arch}`;
  return build === cpu || (gpu === 'yes' && build.startsWith(`${cpu}-`));
}

for (const [path, locked] of Object.entries(readJson('package-lock.json').packages)) {
  if (!wanted(path, locked)) continue;
  const source = join(root, path);
  if (!existsSync(source) || readJson(`${path}/package.json`).version !== locked.version) {
    console.error(
      `stigwright: ${path} is not installed at ${locked.version}, as package-lock.json has it.\nRun npm ci.`,
    );
    process.exit(1);
  }
  const filter = (file) => !LEFT_OUT.test(relative(source, file));
  cpSync(source, join(program, path), { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE, filter });
}
