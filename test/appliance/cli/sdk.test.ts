import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch, writeFiles } from '../../skills/repo/sample.js';
import './bin.js';

/** Runs Node in somebody else's package, which depends on the built one. */
function inDependent(files: Record<string, string>, ...args: string[]): string {
  const home = scratch();
  writeFiles(home, files);
  mkdirSync(join(home, 'node_modules'));
  symlinkSync(packagePath(''), join(home, 'node_modules/stigwright'));
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: home, encoding: 'utf8' });
  return stdout + stderr;
}

it('gives another package the names that docs/skills.md promises, and no path into the product', () => {
  const source = `
    import { Outage, Refusal, credentialOr, parseConfig, redact } from 'stigwright/sdk';
    console.log([Outage, Refusal, credentialOr, parseConfig, redact].every((one) => typeof one === 'function'));
    console.log(await import('stigwright/dist/appliance/errors.js').catch(({ code }) => code));`;
  expect(inDependent({ 'skill.mjs': source }, 'skill.mjs')).toBe('true\nERR_PACKAGE_PATH_NOT_EXPORTED\n');
});

it("lets the compiler check another package's skill", () => {
  const source = `import type { Grade } from 'stigwright/sdk';
    export const grade: Grade = { item: 'a', verdict: 'fine', unmet: [], basis: '' };`;
  const tsc = [packagePath('node_modules/typescript/bin/tsc'), '--noEmit', '--skipLibCheck', '--module', 'nodenext'];
  expect(inDependent({ 'skill.mts': source }, ...tsc, 'skill.mts')).toMatch(/^skill\.mts.*"fine".*'Verdict'\.\n$/);
});
