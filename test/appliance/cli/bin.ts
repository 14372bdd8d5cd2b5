import { execFileSync, spawn } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../appliance/support/assets.js';
import { SPELLING, sampleRepository, writeFiles } from '../../skills/repo/sample.js';
import { bundleCommand } from './bundle.js';

const BUILT = packagePath('dist/appliance/cli/main.js');

const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = ['appliance', 'skills', 'bench'].flatMap((folder) =>
  readdirSync(packagePath(folder), { recursive: true }).map((name) => join(packagePath(folder), String(name))),
);
if (sources.some((source) => changedAt(source) > changedAt(BUILT))) {
  execFileSync(process.execPath, [packagePath('scripts/build.js')]);
}
const BIN = process.env.STIGWRIGHT_TEST_BUNDLE ? await bundleCommand() : BUILT;

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the built command in a folder. */
export function start(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  // Node reads a site's certificates at every start, and no test needs them.
  const inherited = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...inherited, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const ended = new Promise<Ended>((resolve) => child.on('close', (code) => resolve({ code, ...output })));
  return { child, ended };
}

export function commandsIn(home: string, env: NodeJS.ProcessEnv = {}) {
  const cli = (...args: string[]) => start(home, args, env).ended;
  return { cli, json: async (...args: string[]) => JSON.parse((await cli(...args, '--json')).stdout) };
}

/** A sample repository with a config beside it. `settings` is more TOML. */
export function configured(files: Record<string, string>, settings = '', check = SPELLING) {
  const sample = sampleRepository(files);
  const config = `skill = "repo"\n${settings}\n[repo]\npath = "project"\ncheck = ${JSON.stringify(check)}\n`;
  writeFiles(sample.home, { 'stigwright.toml': config });
  return { ...sample, ...commandsIn(sample.home) };
}

export function patch(file: string, from: string, to: string): string {
  return `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
}
