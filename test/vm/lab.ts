/** A lab guest of the tests' own, driven through the built command line. Run `npm run build` first. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'smol-toml';
import { packagePath } from '../../appliance/support/assets.js';
import { loadContent } from '../../skills/stig/scap/content/load.js';
import { TAILORED_PROFILE, tailoring } from '../../scripts/tailoring.js';

export const LAB_NAME = process.env.STIGWRIGHT_TEST_LAB ?? 'stigwright-test';
export const LAB_PORT = process.env.STIGWRIGHT_TEST_PORT ?? '2290';
const { STIGWRIGHT_TEST_IMAGE: IMAGE, STIGWRIGHT_TEST_KIND: KIND = 'plain' } = process.env;

/** Each kind of guest has a name and a port of its own. A cloud image takes the place of every kind. */
function guestFor(kind: string) {
  const which = IMAGE ? 'image' : kind;
  const at = ['plain', 'lived-in', 'rhel-shaped', 'image'].indexOf(which);
  const name = at === 0 ? LAB_NAME : `${LAB_NAME}-${which}`;
  return [
    '--name',
    name,
    '--port',
    String(Number(LAB_PORT) + 10 * at),
    ...(IMAGE ? ['--image', IMAGE] : ['--kind', kind]),
  ];
}

export class Lab {
  /** The short ids of the rules in the latest lab's profile. */
  static rules = new Set<string>();

  readonly configFile: string;

  constructor(readonly folder = mkdtempSync(join(tmpdir(), 'stigwright-lab-'))) {
    this.configFile = join(folder, 'stigwright.toml');
  }

  /** The pristine guest, with a new config and no history. One that is disposable needs no timer, which saves minutes. */
  static async up(kind = KIND, { disposable = true } = {}) {
    const lab = new Lab();
    await lab.must(['lab', 'up', ...guestFor(kind)]);
    await lab.reset();
    if (disposable) lab.editConfig(({ stig }) => (stig.vm.disposable = true));
    Lab.rules = new Set((await lab.content()).rules.map(({ shortId }) => shortId));
    return lab;
  }

  get config() {
    return parse(readFileSync(this.configFile, 'utf8'));
  }

  content() {
    return loadContent({ file: resolve(this.folder, this.config.stig.content.file), profile: 'stig' });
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
    return spawn(process.execPath, [packagePath('dist/appliance/cli/main.js'), ...args], { cwd: this.folder });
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

  /** As root in the guest, by a new login. */
  ssh(command: string) {
    return this.must(['lab', 'ssh', command]);
  }

  reset() {
    return this.must(['lab', 'reset']);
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

  /** Leaves the guest pristine and paused: it takes no processor time, and the next file need not boot it. */
  async close() {
    await this.reset();
    await once(
      spawn('virsh', ['--connect', 'qemu:///system', 'suspend', this.config.stig.vm.domain], { stdio: 'ignore' }),
      'close',
    );
    rmSync(this.folder, { recursive: true });
  }
}
