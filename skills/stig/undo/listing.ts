/** Reads the guest's state: the one place that knows what the list-*.sh scripts print. */
import { extract } from 'tar-stream';
import { Outage, holdsSecret } from '../../../appliance/sdk.js';
import { linesOf, script, sectionsOf } from '../host/ssh/scripts.js';
import type { Command, Guest } from '../host/ssh/types.js';
import { SUBSYSTEMS, everyOf } from '../subsystems/index.js';

export interface Entry {
  /** As `find -type` has it: f, d, l and so on. */
  type: string;
  mode: string;
  owner: string;
  size: number;
  /** Changes whenever the content does. */
  version: string;
  /** When anything about it last changed, in the guest's seconds. */
  changedAt: number;
  link: string;
  /** SELinux's, for configuration. */
  label?: string;
}

export type Listing = Map<string, Entry>;

export interface Configuration {
  at: number;
  files: Listing;
  /** `unit:`, `mount:` and `module:` resources, each with a value that changes when it does. */
  running: Map<string, string>;
  packagesVersion: string;
}

export interface Target {
  path: string;
  /** f, d, or empty for anything else. */
  type: string;
}

const FORMAT = '%y %m %U:%G %s %i:%T@,%F %C@ %p\\0%l\\0';
const WITH_LABEL = FORMAT.replace('%C@', '%C@,%Z');
const LARGE = { seconds: 600, maxBytes: 256 * 2 ** 20 };
const PACKAGE_DATABASE = /^\/var\/lib\/(?:dpkg|rpm)\//;
const INVOCATION = '/run/systemd/units/invocation:';
/** These come and go with logins and timers, whatever a fix does. */
const PASSING =
  /^unit:(?:user[@-]|session-|systemd-(?:timedated|hostnamed|tmpfiles-clean)|NetworkManager-dispatcher|dnf-makecache)|^mount:\/run\/|\.(?:scope|mount)$/;

const list = (name: string): string => script(import.meta.url, `list-${name}.sh`);
const STATES = SUBSYSTEMS.filter(({ state }) => state);

export const KERNEL = [
  list('kernel'),
  ...STATES.map(({ state }) => state),
  `states=(${STATES.map(({ name }) => name).join(' ')})`,
].join('\n');

const scripts = {
  kernel: `${KERNEL}\nfor name in sysctl "\${states[@]}"; do printf '\\n== %s\\n' "$name"; "list_$name"; done; exit 0`,
  configuration: list('configuration'),
  system: list('system'),
  packages: list('packages'),
  targets: list('targets'),
};

/** What a listing lacks would later look new, and be removed with the fix that it is charged to. */
export async function whole(guest: Guest, command: Omit<Command, 'seconds'>, signal: AbortSignal): Promise<Buffer> {
  const { stdout, stopped, truncated } = await guest.run({ ...command, ...LARGE }, signal);
  if (!stopped && !truncated) return stdout;
  throw new Outage(
    'ssh',
    `Listing the guest's state ${stopped === 'time' ? `took over ${LARGE.seconds} s` : 'gave too much'}.`,
  );
}

/** A file's inode number and time. Some file systems make the number up anew whenever the kernel has forgotten it. */
function lasting(version: string): string {
  const [stamp = '', type = ''] = version.split(',');
  return /^(?:vfat|msdos|exfat|cifs|smb3|fuse.*)$/.test(type) ? stamp.replace(/^\d+/, '0') : stamp;
}

function parseEntries(fields: string[]): Listing {
  const entries: Listing = new Map();
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [type = '', mode = '', owner = '', size, version = '', change = '', ...path] = (fields[at] ?? '').split(' ');
    const [, changedAt, label] = /^([^,]*),?(.*)/.exec(change) ?? [];
    entries.set(path.join(' '), {
      type,
      mode: mode.padStart(4, '0'),
      owner,
      size: Number(size),
      version: `${size}:${lasting(version)}`,
      changedAt: Number(changedAt),
      link: fields[at + 1] ?? '',
      ...(label && { label }),
    });
  }
  return entries;
}

/** `also` names more files and folders to list. */
export async function listConfiguration(guest: Guest, also: string[], signal: AbortSignal): Promise<Configuration> {
  const patterns = [...everyOf('keeps'), ...also.map((path) => path.replace(/[*?[]/g, '[$&]'))];
  const stdout = await whole(guest, { script: scripts.configuration, args: [WITH_LABEL, ...patterns] }, signal);
  const fields = stdout.toString().split('\0');
  const [mounts = '', modules = ''] = fields.slice(-3);
  const listed: Configuration = { at: Number(fields[0]), files: new Map(), running: new Map(), packagesVersion: '' };
  for (const [path, entry] of parseEntries(fields.slice(1, -3))) {
    if (path.startsWith(INVOCATION)) listed.running.set(`unit:${path.slice(INVOCATION.length)}`, entry.link);
    else if (PACKAGE_DATABASE.test(path)) listed.packagesVersion += entry.version;
    else if (!path.startsWith('/run/') && !STATES.some(({ rebuilt }) => rebuilt?.test(path)))
      listed.files.set(path, entry);
  }
  for (const [, point, , options = ''] of linesOf(mounts).map((line) => line.split(' '))) {
    // Some file systems show the password that they were mounted with, and a remount does not need it.
    const shown = options.split(',').filter((option) => !holdsSecret(option));
    listed.running.set(`mount:${point}`, shown.join(','));
  }
  for (const line of linesOf(modules)) listed.running.set(`module:${line.split(' ')[0]}`, 'loaded');
  for (const resource of listed.running.keys()) if (PASSING.test(resource)) listed.running.delete(resource);
  return listed;
}

export async function listSystem(guest: Guest, signal: AbortSignal): Promise<Listing> {
  const stdout = await whole(guest, { script: scripts.system, args: [FORMAT] }, signal);
  return parseEntries(stdout.toString().split('\0'));
}

/** Where each link finally leads, in their order. */
export async function listTargets(guest: Guest, links: string[], signal: AbortSignal): Promise<Target[]> {
  if (links.length === 0) return [];
  const stdout = await whole(guest, { script: scripts.targets, input: `${links.join('\0')}\0` }, signal);
  const fields = stdout.toString().split('\0');
  return links.map((_, at) => ({ path: fields[2 * at] ?? '', type: fields[2 * at + 1] ?? '' }));
}

const valuesIn = (text: Buffer | string, kind: string): [string, string][] =>
  linesOf(text).map((line) => [`${kind}:${line.slice(0, line.indexOf('='))}`, line.slice(line.indexOf('=') + 1)]);

/** `sysctl:KEY`, and `kernel:NAME` for each subsystem that holds a state there, each with its value. */
export async function listKernel(guest: Guest, signal: AbortSignal): Promise<Map<string, string>> {
  const sections = sectionsOf(await whole(guest, { script: scripts.kernel }, signal));
  const states = STATES.map(({ name }) => [`kernel:${name}`, sections.get(name) ?? ''] as const);
  return new Map([...states, ...valuesIn(sections.get('sysctl') ?? '', 'sysctl')]);
}

/** `package:NAME`, each with its version. */
export async function listPackages(guest: Guest, signal: AbortSignal): Promise<Map<string, string>> {
  return new Map(valuesIn(await whole(guest, { script: scripts.packages }, signal), 'package'));
}

export async function fetchFiles(guest: Guest, paths: string[], signal: AbortSignal): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  if (paths.length === 0) return files;
  const command = 'exec tar -cPf - --format=gnu --hard-dereference --no-recursion --null -T - 2>/dev/null';
  const stdout = await whole(guest, { script: command, input: paths.join('\0') }, signal);
  const archive = extract();
  archive.end(stdout);
  for await (const entry of archive) {
    const chunks: Buffer[] = [];
    for await (const chunk of entry) chunks.push(chunk as Buffer);
    files.set(entry.header.name, Buffer.concat(chunks));
  }
  return files;
}
