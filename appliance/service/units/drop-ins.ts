/** What the config adds to the units in systemd/: addresses, secrets, writable folders and the time of a run. */
import { dirname, resolve } from 'node:path';
import type { Config, TargetConfig } from '../../config.js';
import { Refusal } from '../../errors.js';
import type { Schedule } from '../../support/schedule.js';
import { credentialName } from '../../support/credential.js';

/** What work on one target needs from outside the state folder. Paths are absolute. */
export interface Reach {
  hosts?: string[];
  secrets?: string[];
  writes?: string[];
}

export interface Reaching {
  target: TargetConfig;
  reach: Reach;
}

export const DROP_IN = '50-config.conf';
const HEADER =
  '# Format 1. `stigwright units` replaces this file: put your own settings in another, by `systemctl edit`.';

/** Text that systemd reads as it stands. */
function literal(text: string): string {
  if (!/[\p{Cc}"'\\]|\s$/u.test(text)) return text.replaceAll('%', '%%');
  throw new Refusal(
    `${JSON.stringify(text)} cannot stand in a systemd unit.`,
    'Use a name with no quote, backslash, control character or space at its end.',
  );
}

function joined(...reaches: Reach[]): Required<Reach> {
  const all = (key: keyof Reach): string[] => [...new Set(reaches.flatMap((reach) => reach[key] ?? []))];
  return { hosts: all('hosts'), secrets: all('secrets'), writes: all('writes') };
}

function files(config: Config, ...paths: (string | undefined)[]): string[] {
  return paths.filter((path) => path !== undefined).map((path) => resolve(dirname(config.file), path));
}

function remoteReach(config: Config, url: string | undefined, keyFile: string | undefined): Reach {
  const hosts = url === undefined ? [] : [new URL(url).hostname.replace(/^\[|\]$/g, '')];
  return { hosts, secrets: files(config, keyFile) };
}

const modelReach = (config: Config): Reach => remoteReach(config, config.model.endpoint, config.model.api_key_file);
const gitlabReach = (config: Config): Reach => remoteReach(config, config.gitlab?.url, config.gitlab?.token_file);

function serviceReach(config: Config, targets: Reaching[]): Required<Reach> {
  const secrets = files(config, config.service.tls?.key, config.report.key);
  return joined(...targets.map(({ reach }) => reach), modelReach(config), { secrets });
}

/** All that any unit needs. */
export function wholeReach(config: Config, targets: Reaching[]): Required<Reach> {
  return joined(serviceReach(config, targets), gitlabReach(config));
}

function timer({ at, days }: Schedule): string[] {
  return ['[Timer]', 'OnCalendar=', ...days.map((day) => `OnCalendar=${day} ${at}`)];
}

function scheduled({ until }: Schedule): string[] {
  const options = until === undefined ? [] : ['Environment=OPTIONS=--scheduled'];
  return [...options, '[Unit]', '# The service keeps the same schedule.', 'ConditionPathExists=!/run/stigwright-serve'];
}

/** The text of each unit's drop-in, by the unit's name. */
export function dropIns(config: Config, targets: Reaching[], addresses: Map<string, string[]>): Map<string, string> {
  const all = wholeReach(config, targets);
  const granting = ({ hosts, secrets, writes }: Required<Reach>): string[] => [
    '[Service]',
    `Environment="CONFIG=${literal(config.file)}"`,
    ...[...new Set([config.state, dirname(config.answers), ...writes])].map(
      (folder) => `ReadWritePaths="-${literal(folder)}"`,
    ),
    ...all.secrets.map((file) => `InaccessiblePaths="-${literal(file)}"`),
    ...secrets.map((file) => `LoadCredential=${credentialName(file)}:${literal(file)}`),
    ...hosts.flatMap((host) => [
      `# ${literal(host)}`,
      ...(addresses.get(host) ?? []).map((address) => `IPAddressAllow=${address}`),
    ]),
  ];
  const units = new Map([
    ['serve.service', granting(serviceReach(config, targets))],
    [
      'watchdog.service',
      [...granting(joined(gitlabReach(config))), ...(config.alerts.command ? ['IPAddressAllow=localhost'] : [])],
    ],
  ]);
  for (const { target, reach } of targets) {
    const { name, schedule } = target;
    const lines = granting(joined(reach, modelReach(config)));
    units.set(`nightly@${name}.service`, schedule ? [...lines, ...scheduled(schedule)] : lines);
    if (schedule) units.set(`nightly@${name}.timer`, timer(schedule));
  }
  return new Map([...units].map(([unit, lines]) => [`stigwright-${unit}`, [HEADER, ...lines, ''].join('\n')]));
}
