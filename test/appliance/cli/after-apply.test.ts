import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch } from '../../skills/repo/sample.js';
import { commandsIn } from './bin.js';

function afterAnApply() {
  const home = scratch();
  cpSync(packagePath('test/fixtures/state-b614039'), join(home, 'state'), { recursive: true });
  writeFileSync(join(home, 'stigwright.toml'), '[stig]\n');
  return commandsIn(home);
}

it('brings back no approval with a backup, since it may have become a rejection', async () => {
  const { cli, json } = afterAnApply();
  await cli('changes', 'approve', '--all');
  await cli('backup', '-o', 'backup.tar.gz', '--accept-losses');
  await cli('changes', 'reject', 'sshd_do_not_permit_user_env');
  expect((await cli('restore', 'backup.tar.gz', '--accept-losses')).stdout).toContain('new approval');
  expect((await json('changes')).entries.map(({ standing }) => standing)).toEqual(['applied', 'held', 'rejected']);
});

it('says that a change which is rejected too late stays in place', async () => {
  const { stderr } = await afterAnApply().cli('changes', 'reject', 'accounts_minimum_age_login_defs');
  expect(stderr).toContain('undo accounts_minimum_age_login_defs');
});

it("writes no rehearsal's report over the server's own", async () => {
  const { cli } = afterAnApply();
  expect((await cli('report', '-o', 'report.html')).code).toBe(0);
  expect((await cli('--rehearsal', 'report', '-o', 'report.html')).stderr).toContain('was not replaced');
});
