/** Which changes are on the guest now, and which were at each checkpoint. With it, a checkpoint needs no snapshot. */
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Applied, Blobs, Json, Notes } from '../../../appliance/sdk.js';
import { type ChangeRecord, changedPackages, combine, loadRecord, sameState } from './record.js';
import type { Bracket } from './tracker.js';

/**
 * Its topic in the journal's notes. Each change names the one before it, and `present` and each mark name their latest,
 * so a write never repeats what is already there.
 */
export const UNDO_LOG = 'undo log';
export const MARK = 'mark ';
const CHANGE = 'change ';

const storedChange = z.object({ undo: z.string(), boot: z.string(), previous: z.string() });

type Logged = z.output<typeof storedChange> & { key: string };

/** The notes that put these changes after `previous`, and the key of the latest. */
export function linked(changes: { undo: string; boot: string }[], previous = ''): [Record<string, Json>, string] {
  const values: Record<string, Json> = {};
  for (const { undo, boot } of changes) {
    const key = CHANGE + randomBytes(6).toString('hex');
    values[key] = { undo, boot, previous };
    previous = key;
  }
  return [values, previous];
}

export class UndoLog implements Bracket {
  /** The guest's present boot. */
  boot = '';
  private readonly records = new Map<string, ChangeRecord>();

  constructor(
    private readonly notes: Notes,
    private readonly blobs: Blobs,
  ) {}

  /** The dead man's timer may be armed. */
  get armed(): boolean {
    return this.data.get('armed') === true;
  }

  set armed(armed: boolean) {
    if (armed !== this.armed) this.write({ armed });
  }

  /** Something was begun, and what it did is not on record. */
  get pending(): boolean {
    return this.data.get('pending') === true;
  }

  set pending(pending: boolean) {
    if (pending !== this.pending) this.write({ pending });
  }

  before(): void {
    this.pending = true;
  }

  after(applied: Applied[]): void {
    const done = applied.flatMap(({ undo, resources }) =>
      undo && resources.length > 0 ? { undo, boot: this.boot } : [],
    );
    const [changes, present] = linked(done, this.latest('present'));
    this.write({ ...changes, present, pending: false });
  }

  marks(): string[] {
    return [...this.data.keys()].filter((key) => key.startsWith(MARK)).map((key) => key.slice(MARK.length));
  }

  mark(name: string): void {
    this.write({ [MARK + name]: this.latest('present') });
  }

  /** Also forgets the changes that every mark has and that have been through a boot. */
  drop(name: string): void {
    const present = this.changesOf('present');
    const kept = this.marks().flatMap((other) => (other === name ? [] : [this.changesOf(MARK + other)]));
    const from = present.findIndex(
      ({ undo, boot }, at) => boot === present.at(-1)?.boot || kept.some((list) => list[at]?.undo !== undo),
    );
    const needed = new Set([present, ...kept].flatMap((list) => list.slice(Math.max(from, 0)).map(({ key }) => key)));
    const spare = [...this.data.keys()].filter((key) => key.startsWith(CHANGE) && !needed.has(key));
    this.write(Object.fromEntries([MARK + name, ...spare].map((key) => [key, null])));
  }

  /** The guest is as it was at the mark. */
  returnTo(name: string): void {
    this.write({ present: this.latest(MARK + name), pending: false, armed: false });
  }

  /** Oldest first. Undefined where the mark is unknown, or holds a change that a restore has since taken away. */
  since(name: string): ChangeRecord[] | undefined {
    const [present, then] = [this.changesOf('present'), this.changesOf(MARK + name)];
    return this.data.has(MARK + name) && then.every(({ undo }, at) => present[at]?.undo === undo)
      ? this.read(present.slice(then.length))
      : undefined;
  }

  /** The changes that have not been through a boot. */
  unbooted(): ChangeRecord[] {
    return this.read(this.changesOf('present').filter(({ boot }) => boot === this.boot));
  }

  /** The files that the changes on record have written. */
  paths(): string[] {
    return this.read(this.changesOf('present')).flatMap(({ files }) => files.map(({ path }) => path));
  }

  /** No change on record is on the guest now. */
  isEmpty(): boolean {
    return this.changesOf('present').length === 0;
  }

  /** Of the files written, the ones that were there before, apart from what an installation changed. */
  altered(): string[] {
    const own = this.read(this.changesOf('present')).filter((record) => !changedPackages(record));
    return combine(own).files.flatMap(({ path, before, after }) =>
      before?.type === 'f' && !sameState(before, after) ? path : [],
    );
  }

  /** This version of a file, and those that our own changes made it from. */
  ancestry(path: string, digest: string | undefined): (string | undefined)[] {
    const line = [digest];
    for (const { files } of this.read(this.changesOf('present')).reverse()) {
      const delta = files.find((one) => one.path === path);
      if (delta && delta.after?.digest === line.at(-1)) line.push(delta.before?.digest);
    }
    return line;
  }

  private read(list: Logged[]): ChangeRecord[] {
    return list.map(({ undo }) => {
      const record = this.records.get(undo) ?? loadRecord(this.blobs, undo);
      this.records.set(undo, record);
      return record;
    });
  }

  private latest(pointer: string): string {
    return z.string().parse(this.data.get(pointer) ?? '');
  }

  /** Oldest first, as far back as they are remembered. */
  private changesOf(pointer: string): Logged[] {
    const changes: Logged[] = [];
    for (let key = this.latest(pointer); this.data.has(key);) {
      const change = storedChange.parse(this.data.get(key));
      changes.push({ ...change, key });
      key = change.previous;
    }
    return changes.reverse();
  }

  private get data(): ReadonlyMap<string, Json> {
    return this.notes.read(UNDO_LOG);
  }

  private write(values: Record<string, Json>): void {
    this.notes.write(UNDO_LOG, values);
  }
}
