/** init and doctor, on the lab guest as on a VM of one's own. */
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { withLock } from '../../appliance/loop/lock.js';
import { lockKey } from '../../skills/stig/host/ssh/config.js';
import { LAB_NAME, LAB_PORT, Lab } from '../vm/lab.js';

let lab: Lab;
beforeAll(async () => {
  lab = await Lab.up();
});
afterAll(() => lab?.close());

/** The lab's content, with a platform check that asks for another release. */
function foreignContent(name: string) {
  const text = readFileSync(join(lab.folder, lab.config.stig.content.file), 'utf8');
  return lab.write(name, text.replaceAll('DISTRIB_CODENAME=jammy', 'DISTRIB_CODENAME=focal'));
}

it('init logs in only where the host key is confirmed, picks the content that fits, and keeps a config', async () => {
  const { ssh, content } = lab.config.stig;
  const file = join(lab.folder, 'own/stigwright.toml');
  mkdirSync(join(lab.folder, 'own/scap'), { recursive: true });
  foreignContent('own/scap/a.xml');
  copyFileSync(join(lab.folder, content.file), join(lab.folder, 'own/scap/b.xml'));
  lab.write('own/scap/c.xml', 'not XML');
  const login = ['--host', ssh.host, '--port', LAB_PORT, '--user', ssh.user, '--key', ssh.key];
  const rest = ['--sudo-password-file', ssh.sudo_password_file, '--content', 'own/scap', '--health', 'mission-check'];
  const init = (...more) => lab.cli(['--config', file, 'init', '--domain', LAB_NAME, ...login, ...rest, ...more]);
  const fingerprint = (type) =>
    execFileSync('ssh-keygen', ['-lf', '-'], { input: ssh.host_keys.find((key) => key.startsWith(type)) }).toString();

  expect((await init()).stderr).toContain(
    `${fingerprint('ecdsa').split(' ')[1]} (ecdsa-sha2-nistp256), and nobody has`,
  );
  expect((await init('--host-key', `SHA256:${'A'.repeat(43)}`)).stderr).toContain('so no login was tried');
  expect(existsSync(file)).toBe(false);

  const { code, stderr } = await init('--host-key', fingerprint('ssh-ed25519'));
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/a\.xml is for cpe:.*the guest is not that[^]*c\.xml is not XML/);
  const written = readFileSync(file, 'utf8');
  const { stig } = parse(written);
  expect(stig.content).toEqual({ file: 'scap/b.xml', profile: 'stig' });
  expect(stig.ssh.host_keys.toSorted()).toEqual(ssh.host_keys.toSorted());
  expect((await init('--host-key', fingerprint('ecdsa'))).stderr).toContain('never replaces a config');
  expect(readFileSync(file, 'utf8')).toBe(written);
});

it('doctor restores without losing a write, and names each trouble with its cure', async () => {
  await lab.reset();
  lab.selectRules(['vlock_installed']);
  const doctor = async (...flags) => {
    const { code, stdout } = await lab.cli(['doctor', '--json', ...flags]);
    const { checks } = JSON.parse(stdout);
    const having = (status) => checks.filter((check) => check.status === status);
    expect(having('failed').filter(({ cure }) => !cure)).toEqual([]);
    return {
      code,
      failed: having('failed').map(({ name }) => name),
      skipped: having('skipped').map(({ name }) => name),
    };
  };
  await withLock(lockKey({ uri: 'qemu:///system', ...lab.config.stig.vm }), async () => {
    expect((await lab.cli(['doctor'])).stderr).toContain('already working on this target');
  });

  await lab.ssh(`systemd-run -q --unit count bash -c 'for ((n = 1; ; n++)); do echo $n >>/srv/count; sleep 1; done'`);
  expect(await doctor('--no-model')).toEqual({ code: 0, failed: [], skipped: ['model'] });
  expect(await lab.ssh(`systemctl stop count; awk '$1 != NR { lost++ } END { print lost + 0 }' /srv/count`)).toBe(
    '0\n',
  );
  expect(execFileSync('virsh', ['-c', 'qemu:///system', 'snapshot-list', '--name', LAB_NAME]).toString().trim()).toBe(
    'pristine',
  );

  await lab.ssh('mv /srv/repo /srv/gone; date -s "10 minutes"');
  lab.editConfig((config) => {
    config.stig.content.file = foreignContent('foreign.xml');
    config.stig.health = [{ name: 'application', command: 'false' }];
    config.model = { file: 'missing.gguf' };
  });
  expect(await doctor()).toEqual({
    code: 1,
    failed: ['content', 'repository', 'clock', 'health', 'model'],
    skipped: ['restore'],
  });
});
