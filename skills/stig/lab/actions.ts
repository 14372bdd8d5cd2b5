import { existsSync, readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { type Host, type Target, Journal, Refusal, abandon, print, withLock } from '../../../appliance/sdk.js';
import { lockKey } from '../host/ssh/config.js';
import { readBenchmark } from '../setup/platform.js';
import { nameIn, readLabTables, writeConfig } from './config.js';
import { LabContainer } from './container/container.js';
import type { LabGuest } from './guest.js';
import { ensureContent } from './image.js';
import { installPackages } from './install/install.js';
import { CONTAINER, KINDS, OWN_IMAGE } from './kinds.js';
import { FOUND_CONTENT, findContent, requireFile } from './own-image.js';
import { passThrough } from './ssh.js';
import { LabVm } from './vm.js';

const DEFAULT_NAME = 'stigwright-lab';
const DEFAULT_PORT = 2222;

export interface UpOptions {
  name?: string;
  port?: number;
  kind?: string;
  container?: boolean;
  timers?: boolean;
  image?: string;
  cloudConfig?: string;
  content?: string;
}

function requireRoot(): void {
  if (process.getuid?.() === 0) return;
  throw new Refusal("The lab's images and keys belong to root.", 'Run this command as root.');
}

function requireName(name: string): string {
  if (/^[a-z\d][\w.-]{0,49}$/i.test(name)) return name;
  throw new Refusal(`"${name}" cannot name a lab guest.`, 'Use up to 50 letters, digits, ".", "-" and "_".');
}

async function configuredLab(host: Host): Promise<{ lab: LabGuest; target: Target }> {
  requireRoot();
  const target = await host.target({ skill: 'stig' });
  const tables = readLabTables(target);
  const name = nameIn(tables);
  if (!name) throw new Refusal(`${target.config.file} names no lab guest.`, 'Use the config that `lab up` wrote.');
  const lab = await (tables.vm ? LabVm : LabContainer).find(name);
  if (!lab) throw new Refusal(`There is no lab guest ${name}.`, '`lab up` makes it.');
  return { lab, target };
}

function ownFiles({ image, cloudConfig, content }: UpOptions): { inputs: string[]; content?: string } {
  if (image === undefined && cloudConfig !== undefined) {
    throw new Refusal('--cloud-config goes with --image.', 'Give --image, or leave it out.');
  }
  const inputs = Object.entries({ '--image': image, '--cloud-config': cloudConfig });
  return {
    inputs: inputs.flatMap(([flag, path]) => (path === undefined ? [] : requireFile(flag, path))),
    content: content && requireFile('--content', content),
  };
}

async function contentTable(folder: string, kind: string, own?: string): Promise<{ file: string; profile?: string }> {
  const pinned = KINDS[kind]?.content;
  if (own === undefined) return pinned ? ensureContent(folder, pinned) : { file: FOUND_CONTENT };
  // What is no data stream is refused before an image is built.
  await readBenchmark(own);
  return { file: own };
}

export async function up(host: Host, options: UpOptions): Promise<void> {
  requireRoot();
  const own = ownFiles(options);
  const file = host.configFile();
  const inPlace = existsSync(file) ? readLabTables(await host.target({ skill: 'stig' })) : undefined;
  const asked = options.kind === CONTAINER ? { kind: 'plain', container: true } : options;
  const container = asked.container ?? (inPlace !== undefined && !inPlace.vm);
  const configured = inPlace && nameIn(inPlace);
  const name = requireName(options.name ?? configured ?? DEFAULT_NAME);
  if (inPlace && ((configured ?? name) !== name || inPlace.ssh.host !== '127.0.0.1' || container !== !inPlace.vm)) {
    throw new Refusal(
      `${file} is the config of ${configured ?? 'a server'} at ${inPlace.ssh.host}, not of the lab ${container ? 'container' : 'guest'} ${name}.`,
      'Give this lab a config of its own, in another folder, with --config.',
    );
  }
  if (container && options.image !== undefined) {
    throw new Refusal(
      `${file} names no VM, and --image makes one.`,
      'Give this lab a config of its own, with --config.',
    );
  }
  const guests = container ? LabContainer : LabVm;
  const found = await guests.find(name);
  if (found && options.port !== undefined && options.port !== found.port) {
    throw new Refusal(`${name} exists, on port ${found.port}.`, 'Leave --port out, or run `lab down --delete` first.');
  }
  const kind = options.image === undefined ? (asked.kind ?? found?.kind ?? 'plain') : OWN_IMAGE;
  if (found && kind !== found.kind) {
    const flag = kind === OWN_IMAGE ? '--image' : '--kind';
    throw new Refusal(
      `${name} exists, and is ${found.kind}.`,
      `Leave ${flag} out, or run \`lab down --delete\` first.`,
    );
  }
  if (container && KINDS[kind]?.locked) {
    throw new Refusal(
      `A container has no disk to lock, so ${kind} is a VM.`,
      'Leave --container out, or take rhel-shaped.',
    );
  }
  const content = await contentTable(dirname(file), kind, own.content);
  const lab = found ?? (await guests.create(name, options.port ?? inPlace?.ssh.port ?? DEFAULT_PORT, kind, own.inputs));
  // Before the boot, so that `lab reset` and `lab down` can reach a guest that does not come up.
  writeConfig(file, lab, content, inPlace);
  await lab.start(options.timers ?? false);
  if (readFileSync(file, 'utf8').includes(FOUND_CONTENT))
    await lab.whenUp((guest) => findContent(guest, dirname(file)));
  print(`${name} is up, with SSH on 127.0.0.1:${lab.port}.`);
}

export async function reset(host: Host): Promise<void> {
  const { lab, target } = await configuredLab(host);
  await withLock(lockKey(readLabTables(target)), async () => {
    // The journal first: a run must never resume on a guest that an interrupted reset has wiped.
    if (existsSync(target.journalFile)) {
      const journal = new Journal(dirname(target.journalFile));
      try {
        abandon(journal, process.env.SUDO_USER ?? userInfo().username, 'The lab was reset');
      } finally {
        journal.close();
      }
    }
    rmSync(target.folder, { recursive: true, force: true });
    await lab.reset();
  });
  print(`${lab.name} is pristine again.`);
}

export async function ssh(host: Host, command: string): Promise<void> {
  const { lab } = await configuredLab(host);
  process.exitCode = await passThrough(lab.ssh, command);
}

export async function install(host: Host, packages: string[]): Promise<void> {
  const { lab } = await configuredLab(host);
  await installPackages(lab, packages);
  print(`${lab.name} has ${packages.join(', ')}.`);
}

export async function clone(name: string, options: { delete?: boolean }): Promise<void> {
  requireRoot();
  const lab = LabContainer.find(requireName(name));
  if (!lab) throw new Refusal(`There is no lab container ${name}.`, '`lab up --kind container` makes one.');
  await (options.delete ? lab.deleteClone() : lab.clone());
  const { host, port } = lab.tables.clone;
  print(options.delete ? `${name} has no clone now.` : `A clone of ${name} is up, with SSH on ${host}:${port}.`);
}

export async function down(host: Host, options: { delete?: boolean }): Promise<void> {
  const { lab } = await configuredLab(host);
  await (options.delete ? lab.delete() : lab.stop());
  print(options.delete ? `${lab.name} is deleted.` : `${lab.name} is off. \`lab up\` starts it again.`);
}
