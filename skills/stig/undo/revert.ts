import { type Applied, type Blobs, type Revert, Outage } from '../../../appliance/sdk.js';
import type { Images } from './images.js';
import type { Inventory } from './inventory.js';
import { type ChangeRecord, combine, loadRecord, resourcesOf } from './record.js';
import { ENGINE, type Operation, encode } from './operations.js';
import type { UndoLog } from './undo-log.js';
import type { Timer } from './timer/timer.js';
import { lostAmong, reverse } from './reverse.js';
import type { Ending, Tracker } from './tracker.js';
import type { Redactor } from '../secrets/redactor.js';
import { clip, linesOf } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';
import { bootId, setClock, waitForGuest } from '../host/ssh/index.js';

/** The engine verifies these itself. Units come and go, and others may add to what the kernel holds. */
const UNVERIFIED = /^(?:unit|kernel):/;

const isShared = ({ shared }: { shared?: boolean }): boolean => shared === true;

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

export class StigRevert implements Revert {
  constructor(private readonly parts: Parts) {}

  async undo(applied: Applied[], signal: AbortSignal): Promise<boolean> {
    // What a killed command left half done may not all be on record.
    if (applied.some(({ status, undo }) => status === 'stopped' || !undo)) return false;
    const stored = applied.map((one) => this.recordOf(one));
    // The kernel loads modules as programs need them, so one more says nothing about the change.
    if (combine(stored).others.some(({ resource, before }) => !resource.startsWith('module:') || before)) return false;
    try {
      const { left } = await this.putBack(stored, false, signal);
      return left.length === 0;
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
    left.push(...(await this.putBack(records, true, signal)).left);
    const login = await guest.login(signal);
    if (!login.ok) throw new Outage('ssh', `With the changes undone, a new login fails: ${login.detail}`);
    await timer.confirm(signal);
    // What is left stays on record, so that the next try meets it again.
    if (left.length === 0) log.returnTo(checkpoint);
    return [...new Set(left)];
  }

  async takeBack(applied: Applied, signal: AbortSignal): Promise<{ applied: Applied } | { blockedBy: string[] }> {
    if (applied.status === 'stopped') return { blockedBy: applied.resources };
    const record = this.recordOf(applied);
    const shared = resourcesOf({ files: record.files.filter(isShared), others: record.others.filter(isShared) });
    if (shared.length > 0) return { blockedBy: shared };
    const { done, left } = await this.putBack([record], false, signal);
    if (!done) return { blockedBy: left };
    return {
      applied:
        left.length === 0
          ? done
          : { ...done, status: 'error', output: `Not put back: ${left.join(', ')}\n${done.output}` },
    };
  }

  /** For a clone: puts back what it can of something that was no change of ours, and keeps no record of that. */
  async discard({ files, others }: ChangeRecord, signal: AbortSignal): Promise<void> {
    const { guest, inventory, images, tracker } = this.parts;
    const record: ChangeRecord = {
      version: 1,
      // No copy is kept of a package's programs, so one that was installed again gets back only its rights.
      files: files.map(({ path, before, after }) => ({
        ...{ path, after, made: true },
        before: before?.version && after?.version ? { ...before, version: after.version } : before,
      })),
      others: others.filter(({ resource, after }) => !resource.startsWith('unit:') || after === undefined),
    };
    const operations = reverse([record], inventory, images, true).filter(({ verb }) => verb !== 'lost');
    await guest.run({ script: `${ENGINE}\nput_back`, input: encode(operations), seconds: 900 }, signal);
    tracker.forget();
  }

  /** Returns what is not put back. Unless it is to `insist`, it does nothing where it knows beforehand of such a thing. */
  private async putBack(
    stored: ChangeRecord[],
    insist: boolean,
    signal: AbortSignal,
  ): Promise<{ done?: Applied; left: string[] }> {
    const { guest, inventory, images } = this.parts;
    const records = await images.recall(stored, guest, signal);
    const plan = async (): Promise<Operation[]> => {
      await inventory.lookAtConfiguration(signal);
      await inventory.refresh('system', signal);
      return reverse(records, inventory, images, insist);
    };
    // Others may have set something in the kernel since the last look.
    if (records.some(({ others }) => others.length > 0)) await inventory.lookAtKernel(signal);
    const operations = await plan();
    if (!insist && lostAmong(operations).length > 0) return { left: lostAmong(operations) };
    const { done, left } = await this.carryOut(operations, signal);
    // The engine's word is not enough: what is back needs no further operation.
    const still = operations.length > 0 ? await plan() : [];
    const undone = still.filter(({ resource }) => !UNVERIFIED.test(resource) && !this.holdsOthersFiles(resource));
    return { done, left: [...new Set([...left, ...undone.map(({ resource }) => resource)])] };
  }

  /** Such a folder stays. */
  private holdsOthersFiles(resource: string): boolean {
    const path = resource.replace(/^file:/, '');
    const { inventory } = this.parts;
    return (
      inventory.file(path)?.type === 'd' && [...inventory.all().keys()].some((other) => other.startsWith(`${path}/`))
    );
  }

  private recordOf({ undo }: Applied): ChangeRecord {
    return undo ? loadRecord(this.parts.blobs, undo) : { version: 1, files: [], others: [] };
  }

  private async carryOut(operations: Operation[], signal: AbortSignal): Promise<{ done: Applied; left: string[] }> {
    const left: string[] = [];
    if (operations.length === 0) return { done: { status: 'ok', output: '', resources: [], effects: [] }, left };
    const { guest, tracker, redactor } = this.parts;
    const run = async (): Promise<Ending> => {
      const command = { script: `${ENGINE}\nput_back`, input: encode(operations), seconds: 900 };
      const { stdout, stderr, stopped, code } = await guest.run(command, signal);
      left.push(
        ...linesOf(stdout),
        ...(stopped || code !== 0 ? ['whatever the undo had not reached when it was cut off'] : []),
      );
      const status = stopped ? 'stopped' : left.length === 0 ? 'ok' : 'error';
      return { status, output: clip(redactor.text(stderr.toString()), 8000) };
    };
    const reverses = operations.map(({ resource }) => resource);
    const [done] = await tracker.perform([{ text: reverses.join('\n'), reverses, run }], signal);
    if (!done) throw new Error('The tracker returned no outcome.');
    return { done, left };
  }
}
