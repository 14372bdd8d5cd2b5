import { createTwoFilesPatch } from 'diff';
import { type Applied, type Blobs, type Effect, isNeverShown } from '../../../appliance/sdk.js';
import type { Redactor } from '../secrets/redactor.js';
import { clip } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import type { Images } from './images.js';
import {
  type ChangeRecord,
  type FileDelta,
  type OtherDelta,
  changedPackages,
  sameContent,
  storeRecord,
} from './record.js';

const MOST_EFFECTS = 200;
const KINDS: Record<string, string> = { f: 'file', d: 'directory', l: 'link' };

function summarise({ before, after }: FileDelta): string {
  if (!after) return 'removed';
  const target = after.link ? ` to ${after.link}` : '';
  if (!before)
    return `created: ${KINDS[after.type] ?? 'special file'}${target}, mode ${after.mode}, owner ${after.owner}`;
  return [
    !sameContent(before, after) && (after.link ? `now links${target}` : 'content changed'),
    before.mode !== after.mode && `mode ${before.mode} to ${after.mode}`,
    before.owner !== after.owner && `owner ${before.owner} to ${after.owner}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function summariseOther({ resource, before, after }: OtherDelta): string {
  const [came, went, changed] = {
    package: [`installed ${after}`, `removed ${before}`, `${before} to ${after}`],
    packages: ['written', 'removed', 'written'],
    unit: ['started', 'stopped', 'restarted'],
    module: ['loaded', 'unloaded', 'reloaded'],
    unlisted: Array<string>(3).fill('changed, where no earlier state is kept'),
    kernel: ['changed', 'changed', 'changed'],
  }[resource.slice(0, resource.indexOf(':'))] ?? [`now ${after}`, 'gone', `${before} to ${after}`];
  return (before === undefined ? came : after === undefined ? went : changed) ?? '';
}

const ownerOf = ({ shared }: FileDelta | OtherDelta): string =>
  shared ? ' (shared: this or another change of its batch did it)' : '';

/** Turns a record into what the journal shows of it, and stores what is needed to take it back. */
export class Describer {
  constructor(
    private readonly images: Images,
    private readonly blobs: Blobs,
    private readonly redactor: Redactor,
  ) {}

  async describe(record: ChangeRecord, guest: Guest, signal: AbortSignal): Promise<Pick<Applied, 'effects' | 'undo'>> {
    const fromPackage = changedPackages(record);
    const effects: Effect[] = [
      ...record.others.map((delta) => ({ resource: delta.resource, summary: summariseOther(delta) + ownerOf(delta) })),
      ...record.files.slice(0, MOST_EFFECTS).map((delta) => ({
        resource: `file:${delta.path}`,
        summary: summarise(delta) + ownerOf(delta),
        // A package's own new files would bury the edits.
        ...(fromPackage && !delta.before ? {} : this.diff(delta)),
      })),
    ];
    const more = record.files.length - MOST_EFFECTS;
    if (more > 0) effects.push({ resource: 'files', summary: `${more} more changed; the undo record lists them all` });
    return { effects, undo: storeRecord(this.blobs, await this.images.keep(record, guest, signal)) };
  }

  private diff({ path, before, after }: FileDelta): { diff?: string } {
    if (before?.digest === after?.digest || isNeverShown(path)) return {};
    const [old, now] = [before, after].map((side) => (side ? this.images.get(side.digest) : Buffer.alloc(0)));
    if (!old || !now || old.includes(0) || now.includes(0)) return {};
    const [from, to] = [old, now].map((content) => this.redactor.text(content.toString()));
    const patch = createTwoFilesPatch(before ? path : '/dev/null', after ? path : '/dev/null', from ?? '', to ?? '');
    return { diff: clip(patch.slice(patch.indexOf('---')), 40_000) };
  }
}
