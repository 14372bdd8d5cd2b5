/** Each folder in test/fixtures was written by a release on the lab guest. Its scanner's results are left out for size. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch } from '../../skills/repo/sample.js';
import { commandsIn } from '../cli/bin.js';

it.each(['8be866c'])('opens the state folder of release %s whole', async (release) => {
  const home = scratch();
  cpSync(packagePath(`test/fixtures/state-${release}`), join(home, 'state'), { recursive: true });
  writeFileSync(join(home, 'stigwright.toml'), '[stig]\n');
  const { cli, json } = commandsIn(home);

  const printedThen = JSON.parse(readFileSync(packagePath(`test/fixtures/status-${release}.json`), 'utf8'));
  expect(await json('status')).toMatchObject(printedThen);
  expect((await cli('explain', 'accounts_umask_etc_login_defs')).stdout).toMatch(/Exit code 3.*\+UMASK 077/s);
  expect((await json('export', '-o', 'changes.sh')).changes).toHaveLength(3);
  expect(readFileSync(join(home, 'changes.sh'), 'utf8')).toMatch(/up to entry \d+ \([\da-f]{64}\)/);
  await cli('report', '-o', 'report.html');
  expect(readFileSync(join(home, 'report.html'), 'utf8')).toContain('The console tool needs X11');
});
