import { setTimeout as sleep } from 'node:timers/promises';
import { type Check, Outage } from '../../../appliance/sdk.js';
import type { Complaints } from '../complaints/complaints.js';
import type { Rereading } from '../undo/rereading.js';
import type { Inventory } from '../undo/inventory.js';
import { sameState } from '../undo/record.js';
import type { FileState } from '../host/ssh/file-state.js';
import type { StigConfig } from '../config.js';
import { viewOf } from '../subsystems/effect.js';
import { clip, linesOf, outputOf, script, sectionsOf } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';
import { everyOf } from '../subsystems/index.js';
import { weakenedTrust } from '../subsystems/packages/trust.js';
import { checkDisk, checkExpiry, checkGrader, checkNothingNew, isOldComplaint } from './conditions.js';
import { Guards } from './guards.js';

const HEALTH = script(import.meta.url, 'health.sh');
const AUTHENTICATION =
  /^file:(?:\/etc\/(?:pam|ssh\/|security\/|shadow|passwd|nsswitch|authselect|sssd|login)|.*\/security\/pam_)|^package:/;
const PACKAGE_MANAGER = /^packages?:|^file:\/(?:etc|var\/lib|usr\/bin)\/(?:apt|dpkg|dnf|yum|rpm)/;

interface Parts {
  guest: Guest;
  machine?: Machine;
  /** Where `guest` is its clone. There, a site's check that needs the server's peers fails from the start. */
  server?: Guest;
  /** These two are absent where no change will be made. */
  complaints?: Complaints;
  rereading?: Rereading;
  inventory: Inventory;
  config: Pick<StigConfig, 'ssh' | 'health' | 'site'>;
  catalogue: { unwanted(name: string): boolean };
}

/** What was so before the run. A change is blamed only for what got worse. */
interface Baseline {
  facts: Map<string, string>;
  weakenings: string[];
  /** The checks that failed even then, each with its complaint. */
  excused: Map<string, string>;
}

export class Health {
  private baseline?: Baseline;
  /** What changed since the guest was last found healthy; undefined where anything may have. */
  private touched?: Set<string>;

  /** The files as they were then. One that an undo has put back needs no second look. */
  private healthyFiles = new Map<string, FileState>();
  private readonly guards: Guards;
  /** The site's checks that say nothing on a clone, each with its warning. */
  private moot?: Map<string, Check>;

  constructor(private readonly parts: Parts) {
    this.guards = new Guards(
      everyOf('guards'),
      (name) =>
        parts.catalogue.unwanted(name) || everyOf('replaceable').some((one) => new RegExp(`^${one}[.-]`).test(name)),
    );
  }

  notice(touched?: string[], reversal = false): void {
    if (touched) this.guards.notice(reversal);
    this.touched = touched && this.touched && new Set([...this.touched, ...touched]);
  }

  async check(signal: AbortSignal): Promise<Check[]> {
    const access = await this.access(signal);
    if (access.status !== 'ok') return [access];
    try {
      const checks = [access, ...(await this.inside(signal))];
      if (checks.every(({ status }) => status === 'ok' || status === 'warning')) {
        [this.touched, this.healthyFiles] = [new Set(), this.parts.inventory.all()];
      }
      return checks;
    } catch (error) {
      if (!(error instanceof Outage) || error.service !== 'ssh') throw error;
      return [await this.cutOff(`The connection was lost: ${error.message}`, signal)];
    }
  }

  private forgetUndone(): void {
    const { inventory } = this.parts;
    for (const resource of this.touched ?? []) {
      const path = /^file:(.*)/.exec(resource)?.[1];
      const isAsBefore = (one: string): boolean => sameState(this.healthyFiles.get(one), inventory.file(one));
      if (path && isAsBefore(path) && isAsBefore(inventory.real(path))) this.touched?.delete(resource);
    }
  }

  private changed(pattern: RegExp, prefix = ''): boolean {
    return !this.touched || [...this.touched].some((resource) => pattern.test(resource.replace(prefix, '')));
  }

  private async access(signal: AbortSignal): Promise<Check> {
    const login = await this.parts.guest.login(signal);
    if (login.ok) return { name: 'login', status: 'ok', detail: 'A new login and sudo work.' };
    if (login.stage === 'connect') return this.cutOff(`A new connection fails: ${login.detail}`, signal);
    return { name: login.stage === 'sudo' ? 'sudo' : 'login', status: 'failed', detail: login.detail };
  }

  /** The hypervisor can tell a guest that has stopped from one that does not answer. */
  private async cutOff(detail: string, signal: AbortSignal): Promise<Check> {
    const state = (await this.parts.machine?.state(signal)) ?? 'running';
    if (state === 'running') return { name: 'login', status: 'failed', detail };
    return { name: 'power', status: 'failed', detail: `The guest is ${state}; this is no network fault.` };
  }

  private async inside(signal: AbortSignal): Promise<Check[]> {
    const { guest, inventory, config, rereading, complaints } = this.parts;
    this.forgetUndone();
    const args = [config.ssh.user, ...(this.changed(PACKAGE_MANAGER) ? ['packages'] : [])];
    const { stdout, stopped } = await guest.run({ script: HEALTH, args, seconds: 300 }, signal);
    const facts = sectionsOf(stdout);
    if (stopped) {
      return [{ name: 'system', status: 'failed', detail: `The check of "${[...facts.keys()].at(-1)}" did not end.` }];
    }
    await inventory.refresh('system', signal);
    const weakenings = weakenedTrust(inventory);
    const excusable = [...(await this.validate(signal)), ...(await this.password(signal))];
    this.baseline ??= {
      facts,
      weakenings,
      excused: new Map(excusable.filter(({ status }) => status === 'failed').map(({ name, detail }) => [name, detail])),
    };
    const { facts: before, excused } = this.baseline;
    const both = (name: string): [string, string] => [facts.get(name) ?? '', before.get(name) ?? ''];
    const [damage, oldDamage] = both('packages');
    const view = viewOf(this.parts, signal);
    return [
      checkGrader(...both('grader')),
      checkExpiry(config.ssh.user, ...both('account'), Number(facts.get('today'))),
      checkDisk(...both('disk')),
      checkNothingNew(
        'package manager',
        [...linesOf(damage), ...weakenings],
        [...linesOf(oldDamage), ...this.baseline.weakenings],
      ),
      ...excusable.map((check): Check =>
        check.status === 'failed' && isOldComplaint(check.detail, excused.get(check.name))
          ? { ...check, status: 'warning', detail: `It failed before the run too: ${check.detail}` }
          : check,
      ),
      ...(await this.mission(signal)),
      ...(await this.guards.check(view, this.touched && [...this.touched])),
      ...(rereading ? [await rereading.check(view)] : []),
      ...(complaints ? [await complaints.check(signal)] : []),
    ];
  }

  private async validate(signal: AbortSignal): Promise<Check[]> {
    const checks: Check[] = [];
    for (const { name, reads, program, command } of everyOf('validators')) {
      if (!this.changed(reads, 'file:')) continue;
      const paths = [...(this.touched ?? [])].map((one) => one.replace('file:', '')).filter((path) => reads.test(path));
      const guarded = `command -v "$1" >/dev/null || exit 127\nshift\n${command}`;
      const outcome = await this.parts.guest.run({ script: guarded, args: [program, ...paths], seconds: 120 }, signal);
      if (outcome.code === 0) checks.push({ name, status: 'ok', detail: '' });
      else if (outcome.code !== 127) checks.push({ name, status: 'failed', detail: clip(outputOf(outcome), 1000) });
    }
    return checks;
  }

  /** Keys and NOPASSWD can go on working while every password is refused. */
  private async password(signal: AbortSignal): Promise<Check[]> {
    if (!this.changed(AUTHENTICATION)) return [];
    const result = await this.parts.guest.tryPassword(signal);
    const name = 'password login';
    if (result === 'accepted') return [{ name, status: 'ok', detail: '' }];
    if (result === 'refused') return [{ name, status: 'failed', detail: "sshd refuses the account's right password." }];
    const why = result === 'no password' ? 'the config gives no password' : 'sshd takes no passwords';
    return [{ name, status: result === 'no password' ? 'warning' : 'ok', detail: `Not probed: ${why}.` }];
  }

  private async mission(signal: AbortSignal): Promise<Check[]> {
    const checks: Check[] = [];
    for (const { name, command, seconds } of this.parts.config.health) {
      const moot = this.moot?.get(name);
      if (moot) {
        checks.push(moot);
        continue;
      }
      let outcome = await this.parts.guest.run({ script: command, seconds }, signal);
      // A service that a fix or a reboot restarted may need a moment.
      for (let pause = 1; outcome.code !== 0 && !outcome.stopped && pause <= 8; pause *= 2) {
        await sleep(pause * 1000, undefined, { signal });
        outcome = await this.parts.guest.run({ script: command, seconds }, signal);
      }
      const ending = outcome.stopped ? `did not end within ${seconds} s` : `exits with ${outcome.code}`;
      const detail = `The health check ${ending}. ${clip(outputOf(outcome), 1000)}`.trim();
      checks.push(outcome.code === 0 ? { name, status: 'ok', detail: '' } : { name, status: 'failed', detail });
    }
    if (!this.parts.server || this.moot) return checks;
    const why = "It fails on the clone before any change, so only `apply` will run it. It may need the server's peers.";
    const failed = checks.filter(({ status }) => status === 'failed');
    this.moot = new Map(
      failed.map(({ name, detail }) => [name, { name, status: 'warning', detail: `${why} ${detail}` }]),
    );
    return checks.map((check) => this.moot?.get(check.name) ?? check);
  }
}
