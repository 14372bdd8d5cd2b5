/** Doctor's checks of the hypervisor and the guest. The caller holds the target's lock. */
import { dirname, resolve } from 'node:path';
import ssh2 from 'ssh2';
import {
  type Blobs,
  type Target,
  Outage,
  RECENT_MS,
  Refusal,
  confirm,
  inUse,
  note,
  onTerminal,
} from '../../../appliance/sdk.js';
import { Images } from '../undo/images.js';
import { Inventory } from '../undo/inventory.js';
import type { StigConfig } from '../config.js';
import type { Content } from '../scap/content/types.js';
import { Health } from '../health/health.js';
import { signsOfUse } from '../health/use.js';
import { Abilities } from '../scap/scan/abilities.js';
import { requireScanner } from './preflight.js';
import { type About, identify, requireSameMachine } from '../host/platform/identify.js';
import { Redactor } from '../secrets/redactor.js';
import { linesOf, script, sectionsOf } from '../host/ssh/scripts.js';
import type { VmConfig } from '../host/ssh/config.js';
import { proofOf } from '../host/ssh/credentials.js';
import { SshGuest, setClock, waitForGuest } from '../host/ssh/index.js';
import { Virsh } from '../host/hypervisor/virsh.js';
import { Clone } from '../host/clone/clone.js';
import { bootCheck } from './cloning.js';
import type { Checkup } from './checkup.js';
import * as findings from './findings.js';
import { type Finding, failed, ok, warning } from './findings.js';
import { platformsOf, readBenchmark, requireFit } from './platform.js';

const EXAMINE = script(import.meta.url, 'examine.sh');
const DOWNLOAD = script(import.meta.url, '../subsystems/packages/download.sh');
const INSTALLS = /\b(?:apt-get|dnf|yum) install -y "?(\w[\w.+-]*)/g;
const SNAPSHOT = 'stigwright-doctor';

export interface Patient {
  target: Target;
  config: StigConfig;
  /** Absent where the config check failed. */
  content?: Content;
  blobs: Blobs;
}

/** A server that one way of working refuses can still be hardened by the other, so that only warns. */
function refusing(command: string): (error: unknown) => Finding {
  return (error) => {
    if (!(error instanceof Refusal)) throw error;
    return warning(`\`${command}\` would refuse. ${error.reason}`, error.cure);
  };
}

export class GuestChecks {
  private readonly base: string;
  private readonly guest: SshGuest;
  private readonly machine?: Virsh;
  private hasSnapshots = true;
  private about: About = () => '';
  private facts = new Map<string, string>();

  constructor(
    private readonly patient: Patient,
    private readonly signal: AbortSignal,
  ) {
    this.base = dirname(patient.target.config.file);
    this.guest = new SshGuest(patient.config.ssh, this.base);
    this.machine = patient.config.vm && new Virsh(patient.config.vm, this.base);
  }

  async run(checkup: Checkup, restore: boolean): Promise<void> {
    const { config, content } = this.patient;
    const { machine } = this;
    try {
      if (machine) {
        await checkup.check('hypervisor', [], () => this.hypervisor(machine));
        await checkup.check('snapshot space', ['hypervisor'], () => this.snapshots(machine));
      }
      await checkup.check('login and sudo', [], () => this.login());
      await checkup.check('key type', ['config'], () => this.keys());
      if (machine)
        await checkup.check('same machine', ['hypervisor', 'login and sudo'], () => this.sameMachine(machine));
      await checkup.check('scanner', ['login and sudo'], () => this.scanner());
      await checkup.check('tools', ['login and sudo'], () =>
        findings.judgeTools(linesOf(this.facts.get('tools') ?? '')),
      );
      await checkup.check('memory', ['login and sudo'], () => findings.judgeMemory(this.facts.get('memory') ?? ''));
      await checkup.check('content', ['config', 'scanner'], () => this.platform());
      await checkup.check('repository', ['config', 'login and sudo'], () => this.repository());
      await checkup.check('guest space', ['login and sudo'], () =>
        findings.judgeGuestSpace(this.facts.get('disk') ?? '', content?.xml.length ?? 0),
      );
      await checkup.check('clock', ['login and sudo'], () => this.clock());
      await checkup.check('health', ['login and sudo'], () => this.health());
      if (!machine) return;
      await checkup.check('in service', ['login and sudo'], () => this.use());
      const { vm } = config;
      if (vm && !config.clone) await checkup.check('clone', ['same machine'], () => this.clone(vm));
      if (!this.hasSnapshots) return checkup.add('restore', { status: 'skipped', detail: 'There are no snapshots.' });
      if (!restore) return checkup.add('restore', { status: 'skipped', detail: 'It was left out by --no-restore.' });
      await checkup.check('restore', ['last run', 'same machine', 'snapshot space', 'clock'], () =>
        this.restore(machine),
      );
    } finally {
      this.guest.disconnect();
      machine?.close();
    }
  }

  private async hypervisor(machine: Virsh): Promise<Finding> {
    const { domain } = machine;
    const state = await machine.state(this.signal);
    if (state !== 'running') {
      return failed(`${domain} is ${state}.`, `Use \`virsh ${state === 'paused' ? 'resume' : 'start'}\` on it.`);
    }
    const { accelerated } = await machine.facts(this.signal);
    if (accelerated) return ok(`${domain} is running.`);
    return warning(`${domain} is emulated, so everything in it is many times slower.`, 'Run it under KVM if you can.');
  }

  private async snapshots(machine: Virsh): Promise<Finding> {
    const refused = await machine.requireSnapshots(this.signal).catch(refusing('run'));
    this.hasSnapshots = !refused;
    const { spare_checkpoints: spare } = this.patient.target.settings.limits;
    return refused ?? findings.judgeSnapshotSpace(await machine.space(this.signal), spare);
  }

  private async clone(vm: VmConfig): Promise<Finding> {
    const clone = await Clone.of({ ssh: this.patient.config.ssh, vm }, this.base, bootCheck);
    try {
      const lack = await clone.check(this.signal);
      if (!lack) return ok(`\`rehearse\` can clone ${vm.domain}.`);
      return warning(`A clone of ${vm.domain} has no snapshots, so its changes are undone: ${lack.what}.`, lack.cure);
    } catch (error) {
      return refusing('rehearse')(error);
    } finally {
      await clone.remove();
    }
  }

  private async login(): Promise<Finding> {
    const { config, content } = this.patient;
    const installed = content?.rules.flatMap(({ fix }) => [...(fix?.script ?? '').matchAll(INSTALLS)]) ?? [];
    const args = [...new Set(installed.map(([, name = '']) => name))];
    this.about = await identify(this.guest, this.signal);
    this.facts = sectionsOf((await this.guest.run({ script: EXAMINE, args, seconds: 300 }, this.signal)).stdout);
    return ok(`${config.ssh.user} becomes root on ${this.about('host')}, ${this.about('system')}.`);
  }

  private keys(): Finding {
    const { config, content } = this.patient;
    const { privateKey = '', passphrase } = proofOf(config.ssh, this.base);
    const key = ssh2.utils.parseKey(privateKey, passphrase);
    const demanded = content?.rules.some((rule) => /\bFIPS\b/.test(`${rule.title} ${rule.description}`)) ?? false;
    const fips = { now: this.facts.get('fips') === '1', demanded };
    return findings.judgeKeys(key instanceof Error ? '' : key.type, config.ssh.host_keys, fips);
  }

  private async sameMachine(machine: Virsh): Promise<Finding> {
    const { config } = this.patient;
    requireSameMachine(this.about('uuid'), (await machine.facts(this.signal)).uuid, config);
    return ok(`The host at ${config.ssh.host} is the domain ${machine.domain}.`);
  }

  private scanner(): Finding {
    const { content } = this.patient;
    requireScanner(this.about, content ?? { scapVersion: '' });
    const abilities = new Abilities();
    abilities.learn(this.about('probes'));
    const beyond =
      content?.rules.filter(({ checks, conditions }) => abilities.lackFor([...checks, ...conditions])) ?? [];
    const detail = `${linesOf(this.about('scanner')).join('; ')}.`;
    if (beyond.length === 0) return ok(detail);
    return warning(
      `${detail} It cannot run the whole check of ${beyond.map(({ shortId }) => shortId).join(', ')}.`,
      'Check those rules by hand, or with the scanner that the benchmark was written for.',
    );
  }

  private async platform(): Promise<Finding> {
    const benchmark = await readBenchmark(resolve(this.base, this.patient.config.content.file));
    const platforms = platformsOf(benchmark);
    if (platforms.length === 0) {
      return warning('The content names no platform.', "Make sure yourself that it is for the guest's system.");
    }
    await requireFit(benchmark, this.guest, this.about, this.signal);
    return ok(`By the content's own check, the guest is ${platforms.join(' or ')}.`);
  }

  private async repository(): Promise<Finding> {
    const wanted = linesOf(this.facts.get('absent') ?? '');
    const missing: string[] = [];
    for (const name of wanted) {
      const { code, stopped } = await this.guest.run({ script: DOWNLOAD, args: [name], seconds: 120 }, this.signal);
      // A repository that hangs would hang for each of the others too.
      if (stopped) return findings.judgeRepository(wanted, [...missing, ...wanted.slice(wanted.indexOf(name))]);
      if (code !== 0) missing.push(name);
    }
    return findings.judgeRepository(wanted, missing);
  }

  private async clock(): Promise<Finding> {
    const { stdout } = await this.guest.run({ script: "printf '%(%s)T' -1", seconds: 60 }, this.signal);
    return findings.judgeClock(Number(stdout.toString()) - Date.now() / 1000);
  }

  /** The checks that a run demands before its first change. */
  private async health(): Promise<Finding> {
    const { guest, machine } = this;
    const { config, blobs } = this.patient;
    const redactor = new Redactor(guest.secrets());
    const inventory = new Inventory(guest, new Images(blobs, redactor));
    const checks = await new Health({ guest, machine, inventory, config, catalogue: { unwanted: () => false } }).check(
      this.signal,
    );
    const troubled = checks.filter(({ status }) => status !== 'ok');
    const detail = redactor.text(troubled.map((check) => `${check.name}: ${check.detail}`).join('\n'));
    if (troubled.some(({ status }) => status !== 'warning')) {
      return failed(detail, 'Mend the guest or the check. No run begins until these pass.');
    }
    if (config.health.length === 0) {
      const cure = 'Add a [[stig.health]] command that succeeds only while the application works.';
      return warning(`Nothing checks the application, so a fix that breaks it can be kept.\n${detail}`.trim(), cure);
    }
    if (troubled.length > 0)
      return warning(detail, 'A run can begin, but will not notice a fix that makes these worse.');
    return ok(`These pass: ${checks.map(({ name }) => name).join(', ')}.`);
  }

  private async use(): Promise<Finding> {
    const signs = await signsOfUse(this.guest, this.patient.config.ssh.user, RECENT_MS / 1000, [], this.signal);
    if (signs.length === 0) return ok('Nothing shows that the guest is in use just now.');
    return warning(inUse(signs), 'Use `rehearse` and `apply`, which try each fix on a clone first.');
  }

  private async restore(machine: Virsh): Promise<Finding> {
    const { domain } = machine;
    const notice = `To try a snapshot and a restore, ${domain} is paused while its memory is written and read. It loses no data.`;
    note(notice);
    if (onTerminal() && !(await confirm('Pause it now?'))) return { status: 'skipped', detail: 'You declined it.' };
    // A signal in the middle must not leave the guest paused, or with its clock behind.
    const steady = new AbortController().signal;
    const startedAt = performance.now();
    this.guest.disconnect();
    try {
      await machine.rehearse(SNAPSHOT, steady);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      const cure = `See that ${domain} is running, and read its log under /var/log/libvirt/qemu. Make no run until this passes.`;
      return failed(error.message, cure);
    }
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    await waitForGuest(this.guest, this.patient.config.reboot_seconds, steady);
    await setClock(this.guest, steady);
    return ok(`A snapshot was taken, restored and dropped in ${seconds} s, and a new login works.`);
  }
}
