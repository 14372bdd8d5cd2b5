/** Each folder in test/fixtures was written by a release on the lab guest. Its scanner's results are left out for size. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch } from '../../skills/repo/sample.js';
import { commandsIn } from './bin.js';

async function opened(release) {
  const home = scratch();
  cpSync(packagePath(`test/fixtures/state-${release}`), join(home, 'state'), { recursive: true });
  writeFileSync(join(home, 'stigwright.toml'), '[stig]\n');
  const commands = commandsIn(home);
  const printedThen = JSON.parse(readFileSync(packagePath(`test/fixtures/status-${release}.json`), 'utf8'));
  // A gate's title is this release's wording, and nothing that was stored.
  for (const gate of printedThen.gates) delete gate.title;
  expect(await commands.json('status')).toMatchObject(printedThen);
  return { home, ...commands };
}

it('opens the state folder of release b614039 whole, with its rehearsal and its decisions', async () => {
  const { home, cli, json } = await opened('b614039');
  const standings = async () => (await json('changes')).entries.map(({ standing }) => standing);
  expect(await standings()).toEqual(['applied', 'held', 'rejected']);
  await cli('changes', 'approve', '--all');
  expect(await standings()).toEqual(['applied', 'approved', 'rejected']);
  await cli('--rehearsal', 'report', '-o', 'clone.html');
  expect(readFileSync(join(home, 'clone.html'), 'utf8')).toContain('REHEARSAL');
});

it('opens the state folder of release 8be866c whole', async () => {
  const { home, cli, json } = await opened('8be866c');
  expect((await cli('explain', 'accounts_umask_etc_login_defs')).stdout).toMatch(/Exit code 3.*\+UMASK 077/s);
  expect((await json('export', '-o', 'changes.sh')).changes).toHaveLength(3);
  expect(readFileSync(join(home, 'changes.sh'), 'utf8')).toMatch(/up to entry \d+ \([\da-f]{64}\)/);
  await cli('report', '-o', 'report.html');
  expect(readFileSync(join(home, 'report.html'), 'utf8')).toContain('The console tool needs X11');
});
