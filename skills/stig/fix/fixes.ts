/** Scripts as changes: the operator's own, and the content's. */
import { scryptSync } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { type Change, sha256 } from '../../../appliance/sdk.js';
import { findRule } from '../scap/content/find.js';
import type { Rule } from '../scap/content/types.js';
import { readScript } from '../undo/change-body.js';
import type { Redactor } from '../secrets/redactor.js';

/** All of the script but its secret is on record, so a quick digest would let anybody test guesses at that. */
function slowDigest(script: string, path: string): string {
  return scryptSync(script, path, 32, { N: 2 ** 16, maxmem: 2 ** 27 }).toString('hex');
}

/** Older journals hold a plain SHA-256. */
export function isAsRecorded(script: string, { path, digest }: { path: string; digest: string }): boolean {
  return digest === sha256(script) || digest === slowDigest(script, path);
}

export function operatorFix(path: string, redactor: Redactor): Change {
  const script = readScript(path);
  const text = redactor.text(script);
  return {
    text,
    body: text === script ? { kind: 'script', script } : { kind: 'file', path, digest: slowDigest(script, path) },
  };
}

/** The scripts of a `fixes/` folder, each named for its rule, by rule id. */
export function fixesIn(folder: string, rules: Rule[], redactor: Redactor): Map<string, Change> {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /\.sh$/i.test(name)) : [];
  const fixes = new Map<string, Change>();
  for (const name of names.sort()) {
    const found = findRule(rules, parse(name).name);
    // The folder serves every profile, so a name that this one lacks is no error. It may be a typing error, though.
    if (found.length === 0)
      process.emitWarning(`${join(folder, name)} names no rule of this profile, and is not used.`);
    for (const { id } of found) fixes.set(id, operatorFix(join(folder, name), redactor));
  }
  return fixes;
}

export function upstreamFix({ fix }: Rule): Change | undefined {
  return fix && { text: fix.script, body: { kind: 'script', script: fix.script } };
}
