import type { Applied, Change } from '../../../appliance/sdk.js';
import { clip, outputOf } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import { triggered } from '../subsystems/index.js';
import { type Member, attribute, dropForeignFiles, mayChangeKernel } from './attribute.js';
import type { Describer } from './describe.js';
import type { Inventory } from './inventory.js';
import { type ChangeRecord, type FileDelta, resourcesOf } from './record.js';
import { unlistedChanges } from './unlisted.js';

export type Ending = Pick<Applied, 'status' | 'output' | 'exitCode' | 'stepsBegun'>;

export interface Action {
  text: string;
  body?: Change['body'];
  reversal?: boolean;
  run(): Promise<Ending>;
}

/** Stands around each batch of writes. */
export interface Bracket {
  before(signal: AbortSignal): void | Promise<void>;
  after(applied: Applied[], signal: AbortSignal): void | Promise<void>;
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
  ) {}

  /** After a restore or a reboot. */
  forget(): void {
    this.inventory.invalidate();
    for (const listener of this.listeners) listener.notice();
  }

  async perform(actions: Action[], signal: AbortSignal): Promise<Applied[]> {
    for (const bracket of this.brackets) await bracket.before(signal);
    const applied = await this.observe(actions, signal);
    for (const bracket of this.brackets.toReversed()) await bracket.after(applied, signal);
    return applied;
  }

  private async observe(actions: Action[], signal: AbortSignal): Promise<Applied[]> {
    // What others have changed since the last look must not be charged to these actions, and taken back with them.
    const { at: startedAt } = await this.inventory.lookAtConfiguration(signal);
    await this.inventory.refresh('system', signal);
    this.inventory.invalidate();
    const members: (Member & Ending)[] = [];
    for (const action of actions) {
      const outcome = await action.run();
      const { at, ...record } = await this.inventory.lookAtConfiguration(signal);
      const member = { ...outcome, record, endedAt: at, text: action.text, foreign: [], logs: [] };
      if (actions.length > 1 && mayChangeKernel(member))
        record.others.push(...(await this.inventory.lookAtKernel(signal)));
      const span = { text: action.text, body: action.body, startedAt: members.at(-1)?.endedAt ?? startedAt };
      record.others.push(
        ...(await unlistedChanges(this.guest, span, (path) => this.inventory.file(path) !== undefined, signal)),
      );
      members.push(member);
    }
    members.forEach(dropForeignFiles);
    attribute(members, await this.inventory.lookAtSystem(signal), startedAt);
    const touched = members.flatMap(({ record }) => this.touchedBy(record));
    if (!actions[0]?.reversal) await this.label(members, signal);
    const files = members.flatMap(({ record }) => record.files);
    for (const listener of this.listeners) listener.notice(touched, actions[0]?.reversal, files);
    for (const { name, script } of triggered('activate', touched)) {
      const concerned = members.filter(({ record }) =>
        triggered('activate', this.touchedBy(record)).some((one) => one.name === name),
      );
      const complaint = await this.activate(script, signal);
      if (complaint)
        for (const member of concerned) member.output += `\nOn loading the ${name} configuration: ${complaint}`;
    }
    const applied: Applied[] = [];
    for (const { status, output, exitCode, stepsBegun, record, foreign, logs } of members) {
      const note = `New while it ran, not counted as its work, and never deleted: ${clip(foreign.join(', '), 1000)}`;
      const resources = [...this.touchedBy(record), ...logs.map((path) => `file:${path}`)];
      const described = { ...(await this.describer.describe(record, this.guest, signal)), resources };
      applied.push({
        status,
        exitCode,
        stepsBegun,
        output: foreign.length > 0 ? `${note}\n${output}` : output,
        ...described,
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
