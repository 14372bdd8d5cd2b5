import { type Applied, type Blobs, type Revert, Outage } from '../../../appliance/sdk.js';
import type { Images } from './images.js';
import type { Inventory } from './inventory.js';
import { type ChangeRecord, combine, combineBetweenEdits, loadRecord, sameState } from './record.js';
import { PUT_BACK, encode } from './put-back.js';
import type { UndoLog } from './undo-log.js';
import type { Timer } from './timer/timer.js';
import { type Operation, reverse } from './reverse.js';
import type { Tracker } from './tracker.js';
import type { Redactor } from '../secrets/redactor.js';
import { clip, outputOf } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';
import { bootId, setClock, waitForGuest } from '../host/ssh/index.js';

/** An undo is verified by these. Units and modules come and go by themselves. */
const VERIFIED = /^(?:package|sysctl|mount|unlisted):|^kernel:(?:firewall|selinux)/;

interface Parts {
  guest: Guest;
  machine?: Machine;
  disposable?: boolean;
  log: UndoLog;
  timer: Timer;
  inventory: Inventory;
  tracker: Tracker;
  images: Images;
  blobs: Blobs;
  redactor: Redactor;
}

/** A firewall that was flushed keeps its empty tables. */
function alike(resource: string, now: string | undefined, before: string | undefined): boolean {
  if (resource !== 'kernel:firewall' || before) return now === before;
  return !/\b(?:drop|reject|DROP|REJECT)\b/.test(now ?? '');
}

export class StigRevert implements Revert {
  constructor(private readonly parts: Parts) {}

  async undo(applied: Applied[], signal: AbortSignal): Promise<boolean> {
    const { inventory, images } = this.parts;
    // What a killed command left half done cannot be known.
    if (applied.some(({ status, undo }) => status === 'stopped' || !undo)) return false;
    const stored = applied.map((one) => this.recordOf(one));
    // The kernel loads modules as programs need them, so one more says nothing about the change.
    if (combine(stored).others.some(({ resource, before }) => !resource.startsWith('module:') || before)) return false;
    try {
      const record = combine(await this.recall(stored, signal));
      await inventory.refresh('system', signal);
      const { operations, blockedBy } = reverse(record, inventory, images);
      if (blockedBy.length > 0) return false;
      const undone = await this.carryOut(operations, signal);
      return (
        undone.status === 'ok' && record.files.every(({ path, before }) => sameState(inventory.file(path), before))
      );
    } catch (error) {
      // The change has cut us off, which is what the snapshot is for.
      if (error instanceof Outage) return false;
      throw error;
    }
  }

  async restore(checkpoint: string, signal: AbortSignal): Promise<void> {
    const { guest, machine, tracker, log } = this.parts;
    if (!machine) throw new Error('There is no hypervisor to restore a snapshot.');
    guest.disconnect();
    tracker.forget();
    await machine.restore(checkpoint, signal);
    log.returnTo(checkpoint);
    await waitForGuest(guest, 600, signal);
    await setClock(guest, signal);
    log.boot = await bootId(guest, signal);
    // The snapshot holds the timer, which only the process that runs it removes.
    if (!this.parts.disposable) await this.parts.timer.install(signal);
  }

  async unwind(checkpoint: string, signal: AbortSignal): Promise<string[]> {
    const { guest, log, timer, tracker } = this.parts;
    const left = log.armed ? await timer.heal(signal) : [];
    if (log.pending) return ['what the interrupted change did, which is not on record'];
    const records = log.since(checkpoint);
    if (!records) return [...left, `all since ${checkpoint}, which is not on record`];
    tracker.forget();
    log.boot = await bootId(guest, signal);
    for (const record of combineBetweenEdits(await this.recall(records, signal)).reverse())
      left.push(...(await this.undoWhatCanBe(record, signal)));
    const login = await guest.login(signal);
    if (!login.ok) throw new Outage('ssh', `With the changes undone, a new login fails: ${login.detail}`);
    await timer.confirm(signal);
    // What is left stays on record, so that the next try meets it again.
    if (left.length === 0) log.returnTo(checkpoint);
    return [...new Set(left)];
  }

  private async undoWhatCanBe(record: ChangeRecord, signal: AbortSignal): Promise<string[]> {
    const { inventory, images } = this.parts;
    await inventory.refresh('system', signal);
    // A file that someone has edited since keeps that edit, so it is not expected to be as it was.
    const ours = record.files.filter(({ path, after }) => sameState(inventory.file(path), after));
    const { operations, blockedBy } = reverse(record, inventory, images, true);
    const { status, output } = await this.carryOut(operations, signal);
    const written = new Set(operations.map(([, subject]) => subject));
    return [
      ...blockedBy,
      ...ours
        .filter(({ path, before }) => before && written.has(path) && !sameState(inventory.file(path), before))
        .map(({ path }) => `file:${path}`),
      ...record.others
        .filter(
          ({ resource, before }) => VERIFIED.test(resource) && !alike(resource, inventory.value(resource), before),
        )
        .map(({ resource }) => resource),
      ...(status === 'ok' ? [] : [`a step that failed (${clip(output.trim(), 300)})`]),
    ];
  }

  async takeBack(applied: Applied, signal: AbortSignal): Promise<{ applied: Applied } | { blockedBy: string[] }> {
    if (applied.status === 'stopped') return { blockedBy: applied.resources };
    await this.parts.inventory.refresh('system', signal);
    const [record] = (await this.recall([this.recordOf(applied)], signal)) as [ChangeRecord];
    const { operations, blockedBy } = reverse(record, this.parts.inventory, this.parts.images);
    return blockedBy.length > 0 ? { blockedBy } : { applied: await this.carryOut(operations, signal) };
  }

  private recall(records: ChangeRecord[], signal: AbortSignal): Promise<ChangeRecord[]> {
    return this.parts.images.recall(records, this.parts.guest, signal);
  }

  private recordOf({ undo }: Applied): ChangeRecord {
    return undo ? loadRecord(this.parts.blobs, undo) : { version: 1, files: [], others: [] };
  }

  private async carryOut(operations: Operation[], signal: AbortSignal): Promise<Applied> {
    if (operations.length === 0) return { status: 'ok', output: '', resources: [], effects: [] };
    const { guest, tracker, redactor } = this.parts;
    const input = encode(operations);
    const run = async (): Promise<Pick<Applied, 'status' | 'output'>> => {
      const outcome = await guest.run({ script: PUT_BACK, input, seconds: 900 }, signal);
      const status = outcome.stopped ? 'stopped' : outcome.code === 0 ? 'ok' : 'error';
      return { status, output: clip(redactor.text(outputOf(outcome)), 8000) };
    };
    const [applied] = await tracker.perform(
      [{ text: operations.map(([, subject]) => subject).join('\n'), reversal: true, run }],
      signal,
    );
    if (!applied) throw new Error('The tracker returned no outcome.');
    return applied;
  }
}
