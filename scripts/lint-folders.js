// An ESLint rule: folders that lie side by side do not import each other, directly or by way of a third.
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';

/** The two folders, side by side, between which an import passes. None where it stays in one, or goes up or down. */
function crossing(file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const [from, to] = [dirname(file), dirname(join(dirname(file), specifier))].map((path) => path.split('/'));
  const at = from.findIndex((name, index) => name !== to[index]);
  return at < 0 || at >= to.length ? undefined : [from, to].map((path) => path.slice(0, at + 1).join('/'));
}

function importsBetween(root, folders) {
  const imports = new Map();
  for (const folder of folders) {
    for (const name of readdirSync(join(root, folder), { recursive: true }).filter((one) => /\.tsx?$/.test(one))) {
      const file = join(folder, name);
      for (const { fileName } of ts.preProcessFile(readFileSync(join(root, file), 'utf8')).importedFiles) {
        const [from, to] = crossing(file, fileName) ?? [];
        if (from) imports.set(from, (imports.get(from) ?? new Set()).add(to));
      }
    }
  }
  return imports;
}

/** The shortest chain of imports from one folder to another. */
function chain(imports, from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [folder, way] of chains) {
    for (const next of imports.get(folder) ?? []) if (!chains.has(next)) chains.set(next, [...way, next]);
  }
  return chains.get(to);
}

export function oneWayFolders(root, folders) {
  const imports = importsBetween(root, folders);
  return {
    create: (context) => ({
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType'({ source }) {
        const [from, to] = crossing(relative(root, context.filename), source?.value ?? '') ?? [];
        const back = from && chain(imports, to, from);
        if (back)
          context.report({ node: source, message: `Folders import each other: ${[from, ...back].join(' > ')}` });
      },
    }),
  };
}
