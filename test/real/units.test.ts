/** The systemd units and their drop-ins, as systemd reads them. test/slow/bundle.test.ts runs them. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { commandsIn } from '../appliance/cli/bin.js';
import { scratch, writeFiles } from '../skills/repo/sample.js';

const shipped = readdirSync(packagePath('systemd')).filter((name) => !name.endsWith('.d'));

const target = (name: string, host: string, key: string) => `
[targets.${name}.stig]
ssh = { host = "${host}", user = "u", key = ${JSON.stringify(key)} }
vm.domain = "${name}"
content.file = "content.xml"
`;

function analyse(folder: string, command: string[], units: string[]) {
  const { status, stdout, stderr } = spawnSync('systemd-analyze', [
    ...command,
    // Debian 12's systemd warns of the unit of a backported libvirt, after which ours are ordered.
    ...(command[0] === 'verify' ? ['--recursive-errors=no'] : []),
    ...units.map((unit) => join(folder, unit)),
  ]);
  return { status, output: `${stdout}${stderr}` };
}

function appliance(config: string) {
  const home = scratch();
  const folder = join(home, 'units');
  cpSync(packagePath('systemd'), folder, { recursive: true });
  writeFiles(home, { 'stigwright.toml': config, 'a key 100%': '', 'db.key': '', 'api.key': '' });
  const fileOf = (unit: string) => join(folder, `stigwright-${unit}.d/50-config.conf`);
  const values = (unit: string, key: string) =>
    Array.from(readFileSync(fileOf(unit), 'utf8').matchAll(new RegExp(`^${key}=(.+)`, 'gm')), ([, value]) => value);
  const units = (...flags: string[]) => commandsIn(home).cli('units', '--folder', folder, ...flags);
  return { home, folder, fileOf, values, units };
}

it('passes systemd-analyze verify as shipped, with the sandbox on each service', () => {
  expect(analyse(packagePath('systemd'), ['verify'], shipped)).toEqual({ status: 0, output: '' });
  const services = shipped.filter((unit) => unit.endsWith('.service'));
  const exposure = analyse(packagePath('systemd'), ['security', '--offline=yes', '--threshold=25'], services);
  expect([services.length, exposure.status], exposure.output).toEqual([3, 0]);
});

it('gives each unit only its own addresses, secrets and schedule, and follows a change', async () => {
  const shared = '[model]\nendpoint = "https://[2001:db8::9]:8000/v1"\napi_key_file = "api.key"\n';
  const web = target('web', '192.0.2.1', 'a key 100%');
  const schedule = '[targets.db.schedule]\nat = "1:30"\nuntil = "06:00"\ndays = ["sat", "sun"]\n';
  const { home, folder, fileOf, values, units } = appliance(
    shared + web + target('db', '192.0.2.2', 'db.key') + schedule,
  );
  expect(await units()).toMatchObject({ code: 0, stderr: '' });

  expect(values('serve.service', 'IPAddressAllow')).toEqual(['192.0.2.1', '192.0.2.2', '2001:db8::9']);
  expect(values('nightly@db.service', 'IPAddressAllow')).toEqual(['192.0.2.2', '2001:db8::9']);
  const loaded = values('nightly@web.service', 'LoadCredential').map((value) => value.split(':')[1]);
  expect(loaded).toEqual([`${home}/a key 100%%`, `${home}/api.key`]);
  expect(values('watchdog.service', '(?:IPAddressAllow|LoadCredential)')).toEqual([]);
  expect(values('nightly@db.timer', 'OnCalendar')).toEqual(['sat 1:30', 'sun 1:30']);
  expect(values('nightly@db.service', 'Environment')).toContain('OPTIONS=--scheduled');
  const instances = ['db.timer', 'db.service', 'web.service'].map((unit) => `stigwright-nightly@${unit}`);
  expect(analyse(folder, ['verify'], [...shipped, ...instances])).toEqual({ status: 0, output: '' });

  writeFiles(home, { 'stigwright.toml': shared + web });
  expect(await units('--check')).toMatchObject({ code: 1, stderr: expect.stringContaining('nightly@db.timer') });
  await units();
  expect([existsSync(fileOf('nightly@db.timer')), (await units('--check')).code]).toEqual([false, 0]);
});

it.each([
  ['a missing key, without printing what may be the key', 'hunter2', /^(?![^]*hunter2).*does not exist/],
  ['a name that would add a line to the unit', 'key\nUser=root', /cannot stand in a systemd unit/],
])('refuses %s', async (_, key, message) => {
  const { home, fileOf, units } = appliance(target('web', '192.0.2.1', key));
  writeFiles(home, { 'key\nUser=root': '' });
  expect(await units()).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(existsSync(fileOf('serve.service'))).toBe(false);
});
