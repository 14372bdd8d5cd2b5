import type { Command } from 'commander';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { addressesOf } from '../service/units/addresses.js';
import { DROP_IN, type Reaching, dropIns, wholeReach } from '../service/units/drop-ins.js';
import { isLoopback } from '../support/loopback.js';
import type { Host } from './host.js';
import { note, print } from './output.js';
import { loadSkill } from './skills.js';

const fileOf = (folder: string, unit: string): string => join(folder, `${unit}.d`, DROP_IN);

async function reaching(host: Host, name: string): Promise<Reaching> {
  const { located, settings, table, config } = await host.target({ target: name });
  const { reach } = await loadSkill(located);
  return { target: settings, reach: (await reach?.(table, config.file)) ?? {} };
}

/** The units that have a drop-in from an earlier call. */
function writtenUnits(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const units = names.flatMap((name) => /^(stigwright-.+)\.d$/.exec(name)?.[1] ?? []);
  return units.filter((unit) => existsSync(fileOf(folder, unit)));
}

/** Addresses are left out, so that it needs no name server. */
function check(folder: string, config: Config, targets: Reaching[]): void {
  const gist = (text: string): string => text.replace(/^IPAddressAllow=.*\n/gm, '');
  const wanted = dropIns(config, targets, new Map());
  const written = new Map(writtenUnits(folder).map((unit) => [unit, readFileSync(fileOf(folder, unit), 'utf8')]));
  const units = new Set([...wanted.keys(), ...written.keys()]);
  const stale = [...units].filter((unit) => gist(wanted.get(unit) ?? '') !== gist(written.get(unit) ?? ''));
  if (stale.length === 0) return print(`The units agree with ${config.file}.`);
  throw new Refusal(
    `${stale.join(', ')} ${stale.length > 1 ? 'do' : 'does'} not agree with ${config.file}, so a host or a secret may be out of reach.`,
    'As root, run `stigwright units`.',
  );
}

function save(folder: string, texts: Map<string, string>): void {
  // Whatever root's own mask is, `--check` reads these under the service's account.
  process.umask(0o022);
  try {
    for (const unit of writtenUnits(folder)) if (!texts.has(unit)) rmSync(fileOf(folder, unit));
    for (const [unit, text] of texts) {
      mkdirSync(dirname(fileOf(folder, unit)), { recursive: true });
      writeFileSync(fileOf(folder, unit), text);
      print(`Wrote ${fileOf(folder, unit)}`);
    }
  } catch (error) {
    throw new Refusal(`Cannot write to ${folder}: ${messageOf(error)}.`, 'Run this as root, or name another --folder.');
  }
}

async function write(folder: string, config: Config, targets: Reaching[]): Promise<void> {
  const { hosts, secrets } = wholeReach(config, targets);
  if (!secrets.every((file) => statSync(file, { throwIfNoEntry: false })?.isFile())) {
    // Its own name is left out: that may be the secret itself, pasted in the wrong place.
    throw new Refusal(
      `${config.file} names a key or password file that does not exist, and systemd starts no unit without it.`,
      "Check each `key`, and each setting that ends in `_file`. A relative path starts at the config's folder.",
    );
  }
  const addresses = new Map(await Promise.all(hosts.map(async (host) => [host, await addressesOf(host)] as const)));
  save(folder, dropIns(config, targets, addresses));
  const allow = (whom: string, unit: string): void =>
    note(`Allow ${whom} yourself, with IPAddressAllow= in \`systemctl edit ${unit}\`.`);
  if (!isLoopback(config.service.address)) allow("the networks of the dashboard's users", 'stigwright-serve');
  if (config.alerts.command) allow('any other machine that the alert command calls', 'stigwright-watchdog');
  print('Now run `systemctl daemon-reload`, and restart the units that are running.');
}

export function registerUnits(program: Command, host: Host): void {
  program
    .command('units')
    .description("give the systemd units the config's addresses, secrets and schedule")
    .option('--folder <folder>', 'where the drop-ins go', '/etc/systemd/system')
    .option('--check', 'change nothing, and exit with 1 unless the drop-ins agree with the config')
    .action(async (options: { folder: string; check?: boolean }) => {
      const config = await host.config();
      const targets = await Promise.all(config.targets.map(({ name }) => reaching(host, name)));
      if (options.check) check(options.folder, config, targets);
      else await write(options.folder, config, targets);
    });
}
