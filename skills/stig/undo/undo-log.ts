/** Which changes are on the guest now, and which were at each checkpoint. With it, a checkpoint needs no snapshot. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { type Applied, type Blobs, Refusal, messageOf } from '../../../appliance/sdk.js';
import { type ChangeRecord, loadRecord } from './record.js';
import type { Bracket } from './tracker.js';

/** Its name in the skill's folder. */
export const UNDO_LOG = 'undo-log.json';

const changes = z.array(z.object({ undo: z.string(), boot: z.string() }));
const stored = z.object({
  version: z.literal(1),
  present: changes,
  marks: z.record(z.string(), changes),
  /** Something was begun, and what it did is not on record. */
  pending: z.boolean(),
  /** The dead man's timer may be armed. */
  armed: z.boolean(),
});

type Stored = z.output<typeof stored>;

export class UndoLog implements Bracket {
  /** The guest's present boot. */
  boot = '';
  private loaded?: Stored;
  private readonly records = new Map<string, ChangeRecord>();

  constructor(
    private readonly file: string,
    private readonly blobs: Blobs,
  ) {}

  get armed(): boolean {
    return this.data.armed;
  }

  set armed(armed: boolean) {
    if (armed !== this.armed) this.write({ armed });
  }

  get pending(): boolean {
    return this.data.pending;
  }

  set pending(pending: boolean) {
    this.write({ pending });
  }

  before(): void {
    this.pending = true;
  }

  after(applied: Applied[]): void {
    const done = applied.flatMap(({ undo, resources }) =>
      undo && resources.length > 0 ? { undo, boot: this.boot } : [],
    );
    this.write({ present: [...this.data.present, ...done], pending: false });
  }

  marks(): string[] {
    return Object.keys(this.data.marks);
  }

  mark(name: string): void {
    this.write({ marks: { ...this.data.marks, [name]: this.data.present } });
  }

  /** Also forgets the changes that every mark has and that have been through a boot. */
  drop(name: string): void {
    const { present } = this.data;
    const kept = Object.entries(this.data.marks).filter(([other]) => other !== name);
    const needed = present.findIndex(
      ({ undo, boot }, at) => boot === present.at(-1)?.boot || kept.some(([, list]) => list[at]?.undo !== undo),
    );
    const from = Math.max(needed, 0);
    this.write({
      present: present.slice(from),
      marks: Object.fromEntries(kept.map(([key, list]) => [key, list.slice(from)])),
    });
  }

  /** The guest is as it was at the mark. */
  returnTo(name: string): void {
    this.write({ present: this.data.marks[name] ?? [], pending: false, armed: false });
  }

  /** Oldest first. Undefined where the mark is unknown, or holds a change that a restore has since taken away. */
  since(name: string): ChangeRecord[] | undefined {
    const { present, marks } = this.data;
    const then = marks[name];
    return then?.every(({ undo }, at) => present[at]?.undo === undo)
      ? this.read(present.slice(then.length))
      : undefined;
  }

  /** The changes that have not been through a boot. */
  unbooted(): ChangeRecord[] {
    return this.read(this.data.present.filter(({ boot }) => boot === this.boot));
  }

  /** The files that the changes on record have written. */
  paths(): string[] {
    return this.read(this.data.present).flatMap(({ files }) => files.map(({ path }) => path));
  }

  /** This version of a file, and those that our own changes made it from. */
  ancestry(path: string, digest: string | undefined): (string | undefined)[] {
    const line = [digest];
    for (const { files } of this.read(this.data.present).reverse()) {
      const delta = files.find((one) => one.path === path);
      if (delta && delta.after?.digest === line.at(-1)) line.push(delta.before?.digest);
    }
    return line;
  }

  private read(list: Stored['present']): ChangeRecord[] {
    return list.map(({ undo }) => {
      const record = this.records.get(undo) ?? loadRecord(this.blobs, undo);
      this.records.set(undo, record);
      return record;
    });
  }

  /** It is read when first needed, by which time this process holds the target's lock. */
  private get data(): Stored {
    try {
      return (this.loaded ??= existsSync(this.file)
        ? stored.parse(JSON.parse(readFileSync(this.file, 'utf8')))
        : { version: 1, present: [], marks: {}, pending: false, armed: false });
    } catch (error) {
      throw new Refusal(
        `${this.file} cannot be read: ${messageOf(error).split('\n')[0]}`,
        'Restore it from a backup, or move it aside. Changes made so far can then be undone only one by one.',
      );
    }
  }

  private write(change: Partial<Stored>): void {
    this.loaded = { ...this.data, ...change };
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(`${this.file}.new`, JSON.stringify(this.loaded), { flush: true });
    renameSync(`${this.file}.new`, this.file);
  }
}
