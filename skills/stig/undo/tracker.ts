import type { Applied } from '../../../appliance/sdk.js';
import { clip, outputOf } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import { triggered } from '../subsystems/index.js';
import { type Member, attribute, claim } from './attribute.js';
import type { Describer } from './describe.js';
import type { Wording } from './effects.js';
import { Footprint } from './footprint.js';
import type { Inventory } from './inventory.js';
import { type ChangeRecord, type FileDelta, changedPackages, resourcesOf } from './record.js';
import type { Rereading } from './rereading.js';
import { unlistedChanges } from './unlisted.js';

export type Ending = Pick<Applied, 'status' | 'output' | 'exitCode' | 'stepsBegun'>;

export interface Action extends Wording {
  /** For one that takes changes back: the resources that it puts back. */
  reverses?: string[];
  run(): Promise<Ending>;
}

/** Stands around each batch of writes. */
export interface Bracket {
  before(signal: AbortSignal): void | Promise<void>;
  /** Before each action. `disturbed` says that others have changed files since the last. */
  each?(footprint: Footprint, disturbed: boolean, signal: AbortSignal): Promise<void>;
  after(applied: Applied[], signal: AbortSignal, records: ChangeRecord[]): void | Promise<void>;
}

/** Every write to the guest goes through here, so that each is recorded and those who cache hear of it. */
export class Tracker {
  /** Told the resources that changed, or nothing where anything may have; whether it was a reversal; and how files changed. */
  readonly listeners: { notice(touched?: string[], reversal?: boolean, files?: FileDelta[]): void }[] = [];
  /** The outermost first. */
  readonly brackets: Bracket[] = [];

  constructor(
    private readonly guest: Guest,
    private readonly inventory: Inventory,
    private readonly describer: Describer,
    private readonly rereading?: Rereading,
  ) {}

  /** After a restore or a reboot. */
  forget(): void {
    this.inventory.invalidate();
    for (const listener of this.listeners) listener.notice();
  }

  async perform(actions: Action[], signal: AbortSignal): Promise<Applied[]> {
    for (const bracket of this.brackets) await bracket.before(signal);
    const members = await this.observe(actions, signal);
    const applied = await this.settle(members, actions[0]?.reverses !== undefined, signal);
    const records = members.map(({ record }) => record);
    for (const bracket of this.brackets.toReversed()) await bracket.after(applied, signal, records);
    return applied;
  }

  private async observe(actions: Action[], signal: AbortSignal): Promise<(Member & Ending)[]> {
    const { guest, inventory } = this;
    // What others have changed since the last look must not be charged to these actions, and taken back with them.
    const { at: startedAt } = await inventory.lookAtConfiguration(signal);
    await inventory.refresh('system', signal);
    inventory.invalidate();
    const members: (Member & Ending)[] = [];
    let sawKernel = false;
    for (const action of actions) {
      const footprint = action.reverses ? Footprint.around(action.reverses) : Footprint.of(action);
      footprint.follow(inventory.linked([...footprint.paths]));
      if (footprint.reachesKernel && !sawKernel) await inventory.lookAtKernel(signal);
      const disturbed = members.at(-1)?.others.some((resource) => resource.startsWith('file:')) ?? false;
      for (const bracket of this.brackets) await bracket.each?.(footprint, disturbed, signal);
      const outcome = await action.run();
      const { at, ...found } = await inventory.lookAtConfiguration(signal);
      sawKernel = footprint.reachesKernel && action !== actions.at(-1);
      if (sawKernel) found.others.push(...(await inventory.lookAtKernel(signal)));
      const record: ChangeRecord = { version: 1, files: [], others: [] };
      const member = { ...outcome, footprint, record, endedAt: at, others: [] };
      await claim(member, found, guest, signal);
      const span = { text: action.text, body: action.body, footprint, startedAt: members.at(-1)?.endedAt ?? startedAt };
      const isListed = (path: string): boolean => inventory.file(path) !== undefined;
      if (!action.reverses) record.others.push(...(await unlistedChanges(guest, span, isListed, signal)));
      members.push(member);
    }
    attribute(members, await inventory.lookAtSystem(signal), startedAt);
    return members;
  }

  /** Has the services read what was written, and stores each member's record. */
  private async settle(members: (Member & Ending)[], reversal: boolean, signal: AbortSignal): Promise<Applied[]> {
    const touched = members.flatMap(({ record }) => this.touchedBy(record));
    if (!reversal) await this.label(members, signal);
    const files = members.flatMap(({ record }) => record.files);
    const changed = [...touched, ...members.flatMap(({ others }) => others)];
    for (const listener of this.listeners) listener.notice(changed, reversal, files);
    for (const { name, script } of triggered('activate', touched)) {
      const concerned = members.filter(({ record }) =>
        triggered('activate', this.touchedBy(record)).some((one) => one.name === name),
      );
      const complaint = await this.activate(script, signal);
      if (complaint)
        for (const member of concerned) member.output += `\nOn loading the ${name} configuration: ${complaint}`;
    }
    const records = members.map(({ record }) => record);
    const reread = await this.rereading?.after(records, signal);
    const applied: Applied[] = [];
    for (const [at, { status, output, exitCode, stepsBegun, record, others }] of members.entries()) {
      // A package's scripts may be behind any of it, so the rules about it are graded again.
      const graded = others.filter((resource) => changedPackages(record) || resource.startsWith('file:/var/log/'));
      const left = others.filter((resource) => !/^module:|^file:\/var\/log\//.test(resource));
      const whose = changedPackages(record) ? "by others or by a package's own scripts" : 'not counted as its work';
      const note = `Changed while it ran, ${whose}, and never taken back: ${clip(left.join(', '), 1000)}`;
      const { effects, undo } = await this.describer.describe(record, this.guest, signal);
      applied.push({
        status,
        exitCode,
        stepsBegun,
        output: left.length > 0 ? `${note}\n${output}` : output,
        effects: [...effects, ...(reread?.[at] ?? [])],
        undo,
        resources: [...this.touchedBy(record), ...graded],
      });
    }
    return applied;
  }

  /** Rules and services know a linked file by the link's name. */
  private touchedBy(record: ChangeRecord): string[] {
    const aliases = record.files.flatMap(({ path }) => this.inventory.aliases(path));
    return [...new Set([...resourcesOf(record), ...aliases.map((path) => `file:${path}`)])];
  }

  /** A file that is made in one place and moved to another keeps a label that SELinux may keep its reader from. */
  private async label(members: Member[], signal: AbortSignal): Promise<void> {
    if (!this.inventory.value('mount:/sys/fs/selinux')) return;
    const paths = members
      .flatMap(({ record }) => record.files)
      .filter(({ before, after }) => after && (!before || before.label !== after.label))
      .map(({ path }) => `${path}\0`);
    if (paths.length > 0)
      await this.guest.run({ script: 'restorecon -i0f -', input: paths.join(''), seconds: 600 }, signal);
  }

  private async activate(script: string, signal: AbortSignal): Promise<string> {
    const outcome = await this.guest.run({ script, seconds: 120 }, signal);
    // What this changed is nobody's fix, and must not be charged to the next one.
    await this.inventory.lookAtKernel(signal);
    return outputOf(outcome);
  }
}
