/** A lab guest of the tests' own, driven through the built command line. Run `npm run build` first. */
import { spawn, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { parse, stringify } from 'smol-toml';
import { packagePath } from '../../appliance/support/assets.js';
import { passThrough } from '../../skills/stig/lab/ssh.js';
import { loadContent } from '../../skills/stig/scap/content/load.js';
import { TAILORED_PROFILE, tailoring } from '../../scripts/tailoring.js';
import { joinPeer } from './peer.js';

export const LAB_NAME = process.env.STIGWRIGHT_TEST_LAB ?? 'stigwright-test';
export const LAB_PORT = process.env.STIGWRIGHT_TEST_PORT ?? '2290';
const { STIGWRIGHT_TEST_IMAGE: IMAGE, STIGWRIGHT_TEST_KIND: KIND = 'plain', STIGWRIGHT_TEST_VM: VM } = process.env;
export const IS_PLAIN = !IMAGE && KIND === 'plain';
/** The shortest that the config takes. */
export const TIMER_SECONDS = 20;

/** Each kind of guest has a name and a port of its own. A cloud image takes the place of every kind. */
function guestFor(kind: string) {
  const which = IMAGE ? 'image' : kind;
  const at = ['plain', 'lived-in', 'rhel-shaped', 'image', 'rhel-luks'].indexOf(which);
  const name = at === 0 ? LAB_NAME : `${LAB_NAME}-${which}`;
  return [
    '--name',
    name,
    '--port',
    String(Number(LAB_PORT) + 10 * at),
    ...(IMAGE ? ['--image', IMAGE] : ['--kind', kind]),
  ];
}

/** A VM that is off takes a minute to boot, and seconds to come back from its snapshot. Without one, `lab up` boots it. */
function skipBoot(domain: string) {
  const virsh = (...args: string[]) =>
    spawnSync('virsh', ['--connect', 'qemu:///system', ...args], { encoding: 'utf8' });
  if (virsh('domstate', domain).stdout?.trim() === 'shut off')
    virsh('snapshot-revert', domain, 'pristine', '--running', '--force');
}

const contents = new Map<string, ReturnType<typeof loadContent>>();

export class Lab {
  /** The short ids of the rules in the latest lab's profile. */
  static rules = new Set<string>();

  readonly configFile: string;
  /** Its name, where the guest is a container. */
  container?: string;
  private peers = [];
  /** How `lab up` said to reach the guest, whatever a test has made of the config since. */
  private login;

  constructor(readonly folder = mkdtempSync(join(tmpdir(), 'stigwright-lab-'))) {
    this.configFile = join(folder, 'stigwright.toml');
  }

  /** The pristine guest, with a new config and no history. A VM that is disposable needs no timer, which saves minutes. */
  static async up(kind = KIND, { disposable = true, container = kind === 'container' } = {}) {
    const lab = new Lab();
    if (container) {
      await lab.makeContainer(kind);
      lab.editConfig(({ stig }) => (stig.timer_seconds = TIMER_SECONDS));
    } else {
      const flags = guestFor(kind);
      skipBoot(flags[1]);
      await lab.must(['lab', 'up', ...flags]);
      await lab.reset();
      if (disposable) lab.editConfig(({ stig }) => (stig.vm.disposable = true));
    }
    lab.login = lab.config.stig.ssh;
    Lab.rules = new Set((await lab.content()).rules.map(({ shortId }) => shortId));
    return lab;
  }

  /** For a test that needs no kernel: a container, unless a VM or a cloud image is to be tried. */
  static light(kind = KIND) {
    return Lab.up(kind, { container: !IMAGE && !VM });
  }

  /** Each has a name and a port of its own, so that files can run side by side. */
  private async makeContainer(kind: string) {
    for (;;) {
      // Below the ports that Linux gives to outgoing connections.
      const port = String(randomInt(10_000, 20_000));
      this.container = `${LAB_NAME}-${process.pid}-${port}`;
      try {
        return await this.must(['lab', 'up', '--kind', kind, '--container', '--name', this.container, '--port', port]);
      } catch (error) {
        if (error.message.includes(`Port ${port} `)) continue;
        await this.cli(['lab', 'down', '--delete']);
        throw error;
      }
    }
  }

  get config() {
    return parse(readFileSync(this.configFile, 'utf8'));
  }

  content() {
    const file = resolve(this.folder, this.config.stig.content.file);
    if (!contents.has(file)) contents.set(file, loadContent({ file, profile: 'stig' }));
    return contents.get(file);
  }

  /** Names each file of /etc with its mode, owner and digest, and each enabled unit's link. */
  async configuration() {
    // Account tools and augenrules leave the earlier version beside a file.
    const own = "find /etc ! -name '*-' ! -name audit.rules.prev ! -name .pwd.lock";
    const listing = await this.ssh(`${own} -printf '%p %m %u %g %l\\n'; ${own} -type f -exec cksum {} +`);
    return listing.split('\n').sort();
  }

  /** The same guest, in a folder and with a config that know of no hypervisor. */
  withoutHypervisor(settings = {}) {
    const other = new Lab(join(this.folder, 'no-hypervisor'));
    const { stig, ...rest } = this.config;
    const content = { ...stig.content, file: resolve(this.folder, stig.content.file) };
    mkdirSync(other.folder);
    writeFileSync(other.configFile, stringify({ ...rest, stig: { ...stig, ...settings, content, vm: undefined } }));
    return other;
  }

  editConfig(edit) {
    const config = this.config;
    edit(config);
    writeFileSync(this.configFile, stringify(config));
  }

  /** Starts the command line, for a test that watches or kills it. */
  spawn(args: string[]) {
    // Node reads a site's certificates at every start, and no test needs them.
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
    return spawn(process.execPath, [packagePath('dist/appliance/cli/main.js'), ...args], { cwd: this.folder, env });
  }

  async cli(args: string[], input = '') {
    const child = this.spawn(args);
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { code, stdout, stderr };
  }

  /** Returns what the command printed, and throws unless it succeeds. */
  async must(args: string[]) {
    const { code, stdout, stderr } = await this.cli(args);
    if (code !== 0) throw new Error(`stigwright ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** What `lab ssh` does, in this process: starting the command line costs several times as much as the login. */
  async shell(command: string, input = '') {
    if (!this.login) return this.cli(['lab', 'ssh', command], input);
    const [stdin, stdout, stderr] = [Readable.from([Buffer.from(input)]), new PassThrough(), new PassThrough()];
    const printed = Promise.all([text(stdout), text(stderr)]);
    const code = await passThrough(this.login, command, { stdin, stdout, stderr });
    // The last of a long output may still be on its way through the pipes.
    await setImmediate();
    stdout.end();
    stderr.end();
    const [out, err] = await printed;
    return { code, stdout: out, stderr: err };
  }

  /** As root in the guest, by a new login. Returns what the command printed, and throws unless it succeeds. */
  async ssh(command: string) {
    const { code, stdout, stderr } = await this.shell(command);
    if (code !== 0) throw new Error(`lab ssh ${command} exited with ${code}:\n${stdout}${stderr}`);
    return stdout;
  }

  reset() {
    this.dropPeers();
    return this.must(['lab', 'reset']);
  }

  install(...packages: string[]) {
    return this.must(['lab', 'install', ...packages]);
  }

  /** Another host in a container's network. It outlasts a reboot, but not a reset. */
  async peer(address = `10.0.2.${100 + this.peers.length}`) {
    const peer = await joinPeer(this.container, address);
    this.peers.push(peer);
    return peer;
  }

  private dropPeers() {
    for (const peer of this.peers.splice(0)) peer.close();
  }

  /** Points the config at a tailoring that selects only these rules, by short id, so that scans are short. */
  selectRules(rules: string[]) {
    const file = this.write('tailoring.xml', tailoring(join(this.folder, this.config.stig.content.file), rules));
    this.editConfig(({ stig }) => Object.assign(stig.content, { tailoring: file, profile: TAILORED_PROFILE }));
    return file;
  }

  write(name: string, content: string) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** Deletes a container. A VM is left pristine and paused: it takes no processor time, and the next file need not boot it. */
  async close() {
    this.dropPeers();
    if (this.container) await this.must(['lab', 'down', '--delete']);
    else {
      await this.reset();
      await once(
        spawn('virsh', ['--connect', 'qemu:///system', 'suspend', this.config.stig.vm.domain], { stdio: 'ignore' }),
        'close',
      );
    }
    if (!process.env.STIGWRIGHT_TEST_KEEP_FOLDERS) rmSync(this.folder, { recursive: true });
  }
}
