/** Writes a config from what libvirt, the guest and the person at the terminal say. It changes nothing on the guest. */
import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { stringify } from 'smol-toml';
import {
  type Host,
  Outage,
  Refusal,
  knownModel,
  messageOf,
  modelsFolder,
  note,
  parseConfig,
  readManifest,
  report,
} from '../../../appliance/sdk.js';
import { stigConfig } from '../config.js';
import { requireScanner } from './preflight.js';
import { identify, requireSameMachine } from '../host/platform/identify.js';
import { type SshConfig, type VmConfig, sshConfig, vmConfig } from '../host/ssh/config.js';
import { locate, readPassword, readPrivateKey } from '../host/ssh/credentials.js';
import { SshGuest } from '../host/ssh/index.js';
import { Virsh } from '../host/hypervisor/virsh.js';
import { ask, choose } from './ask.js';
import { cureFor } from './cures.js';
import { allHostKeys, confirmHostKey } from './host-key.js';
import { contentFiles, pickContent, pickProfile } from './pick-content.js';
import { missingSiteValues, siteTable } from './site-values.js';
import { contentFor } from '../workspace.js';

export interface InitOptions {
  json?: boolean;
  uri: string;
  vm: boolean;
  domain?: string;
  host?: string;
  port?: number;
  user?: string;
  key?: string;
  sudoPasswordFile?: string;
  hostKey?: string;
  content?: string[];
  profile?: string;
  health?: string;
  model?: string;
  hypervisor?: string;
  hypervisorKey?: string;
  hypervisorHostKey?: string;
}

const HEAD = '# Written by `stigwright init`. docs/configuration.md describes the settings.';
/** Nothing here has to be undone, so Ctrl-C may end the process where it stands. */
const signal = new AbortController().signal;

async function keyFile(given: string | undefined, question: string, flag: string): Promise<string> {
  const file = locate('.', given ?? (await ask(question, flag)));
  readPrivateKey(file);
  return file;
}

async function hypervisorLogin({
  hypervisor,
  hypervisorKey,
  hypervisorHostKey,
}: InitOptions): Promise<VmConfig['ssh']> {
  if (hypervisor === undefined) return undefined;
  const [, user, host, port = '22'] = /^([^@]+)@(\[.+\]|[^:]+)(?::(\d{1,5}))?$/.exec(hypervisor) ?? [];
  if (!user || !host) throw new Refusal('--hypervisor has the wrong form.', 'Give user@host, or user@host:port.');
  const key = await keyFile(hypervisorKey, "The private key for the hypervisor's account", '--hypervisor-key');
  const login = { host: host.replace(/^\[|\]$/g, ''), port: Number(port), user, key };
  return { ...login, host_keys: [await confirmHostKey(login, '--hypervisor-host-key', hypervisorHostKey, signal)] };
}

async function withMachine<T>(vm: VmConfig, work: (machine: Virsh) => Promise<T>): Promise<T> {
  const machine = new Virsh(vm, '.');
  return work(machine).finally(() => machine.close());
}

async function pickDomain(options: InitOptions): Promise<VmConfig> {
  const { uri } = parseConfig(vmConfig.pick({ uri: true }), { uri: options.uri }, 'init', '');
  const vm = { domain: '', uri, ssh: await hypervisorLogin(options) };
  if (options.domain !== undefined) return { ...vm, domain: options.domain };
  const names = await withMachine(vm, (machine) => machine.domains(signal));
  if (names.length === 0) {
    throw new Refusal(`libvirt has no domain at ${uri}.`, 'Give --hypervisor or --uri if the VM is elsewhere.');
  }
  return { ...vm, domain: await choose('Domain', '--domain', new Map(names.map((name) => [name, '']))) };
}

async function askLibvirt(
  machine: Virsh,
  domain: string,
  options: InitOptions,
): Promise<{ uuid: string; host: string }> {
  const state = await machine.state(signal);
  if (state !== 'running') throw new Refusal(`The domain ${domain} is ${state}.`, 'Start it, so that it can be asked.');
  const { uuid } = await machine.facts(signal);
  if (options.host !== undefined) return { uuid, host: options.host };
  const known = await machine.addresses(signal);
  if (known.length > 0) note(`libvirt knows ${domain} by ${known.join(', ')}.`);
  return { uuid, host: await ask("The guest's address", '--host', known.length === 1 ? known[0] : undefined) };
}

async function guestLogin(host: string, options: InitOptions): Promise<SshConfig> {
  const port = options.port ?? Number(await ask('Its SSH port', '--port', '22'));
  const user = options.user ?? (await ask('An account on it with key login and sudo', '--user'));
  const key = await keyFile(options.key, "That account's private key file", '--key');
  const question = 'The file that holds its sudo password (leave empty where sudo asks for none)';
  const named = options.sudoPasswordFile ?? (user === 'root' ? '' : await ask(question, '--sudo-password-file', ''));
  const sudo_password_file = named ? locate('.', named) : undefined;
  // A password typed here by mistake must not come back in a message.
  if (sudo_password_file && !existsSync(sudo_password_file)) {
    throw new Refusal(
      'The sudo password file does not exist.',
      'Give the path of a file, and not the password itself.',
    );
  }
  if (sudo_password_file) readPassword(sudo_password_file);
  const login = parseConfig(sshConfig, { host, port, user, key, sudo_password_file }, 'init', '');
  return { ...login, host_keys: [await confirmHostKey(login, '--host-key', options.hostKey, signal)] };
}

async function pickModel(given: string | undefined, base: string): Promise<string> {
  if (given !== undefined) return knownModel(given).name;
  const { models, default: usual } = readManifest();
  const here = models.filter(({ file }) => existsSync(join(modelsFolder({}, base), file))).map(({ name }) => name);
  const choices = models.map(({ name }) => [name, here.includes(name) ? 'here' : 'not here yet'] as const);
  return choose('Model', '--model', new Map(choices), here.includes(usual) ? usual : (here[0] ?? usual));
}

async function interview(options: InitOptions, base: string): Promise<{ model: { name: string }; stig: object }> {
  const files = contentFiles(options.content, base);
  if (options.model !== undefined) knownModel(options.model);
  const vm = options.vm ? await pickDomain(options) : undefined;
  const { uuid, host } = vm
    ? await withMachine(vm, (machine) => askLibvirt(machine, vm.domain, options))
    : { uuid: '', host: options.host ?? (await ask("The server's address", '--host')) };
  const ssh = await guestLogin(host, options);
  const guest = new SshGuest(ssh, '.');
  try {
    const about = await identify(guest, signal);
    if (vm) requireSameMachine(about('uuid'), uuid, { ssh, vm });
    requireScanner(about, { scapVersion: '' });
    note(`${vm?.domain ?? host} is ${about('host')}, with ${about('system')}. Asking its scanner which content fits.`);
    const host_keys = await allHostKeys(guest, ssh.host_keys[0] ?? '', signal);
    const { file, benchmark, fixesFrom } = await pickContent(files, guest, about, signal);
    const profile = await pickProfile(benchmark, options.profile);
    const question = 'A command that succeeds in the guest while its application works (leave empty for no check)';
    const command = options.health ?? (await ask(question, '--health', ''));

    const near = (path: string): string => (path.startsWith(base + sep) ? path.slice(base.length + 1) : path);
    const sudo_password_file = ssh.sudo_password_file && near(ssh.sudo_password_file);
    const stig = {
      ssh: { ...ssh, key: ssh.key && near(ssh.key), sudo_password_file, host_keys },
      vm: vm && { ...vm, ssh: vm.ssh && { ...vm.ssh, key: vm.ssh.key && near(vm.ssh.key) } },
      content: { file: near(file), profile, fixes_from: fixesFrom && near(fixesFrom) },
      health: command ? [{ name: 'application', command }] : undefined,
    };
    return { model: { name: await pickModel(options.model, base) }, stig };
  } finally {
    guest.disconnect();
  }
}

export async function init(host: Host, options: InitOptions): Promise<void> {
  const file = host.configFile();
  const elsewhere = 'Name another file with --config. A config can also hold several [targets].';
  if (lstatSync(file, { throwIfNoEntry: false })) {
    throw new Refusal(`${file} exists, and init never replaces a config.`, elsewhere);
  }
  const config = await interview(options, dirname(file)).catch((error: unknown) => {
    throw error instanceof Outage ? new Refusal(error.message, cureFor(error)) : error;
  });
  const stig = parseConfig(stigConfig, config.stig, file, 'stig');
  const { vm, ssh, content } = stig;
  const missing = missingSiteValues(stig, await contentFor(stig, {}, dirname(file)));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${HEAD}\n\n${stringify(config).trimEnd()}\n${siteTable(missing)}`, {
      flag: 'wx',
      flush: true,
    });
  } catch (error) {
    throw new Refusal(`Cannot write ${file}: ${messageOf(error)}`, elsewhere);
  }
  report(options, { config: file, ...config }, () =>
    [
      `Wrote ${file}: ${vm?.domain ?? ssh.host}, the profile ${content.profile} of ${content.file}, and the model ${config.model.name}.`,
      ...(missing.length > 0 ? [`Fill in its [stig.site]: ${missing.map(([name]) => name).join(', ')}.`] : []),
      vm
        ? 'Next: `stigwright doctor`. Then `rehearse` finds the fixes on a clone, `changes` shows them, and `apply` makes them.'
        : 'Next: `stigwright doctor`. Then rehearse on a libvirt VM that is like this server and use `apply --from`, or use `run`.',
    ].join('\n'),
  );
}
