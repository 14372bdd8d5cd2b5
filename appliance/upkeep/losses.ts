/** Finds what a state lacks of all that its journals name. `backup` and `restore` both ask. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../errors.js';
import { blobFile, openBlobs } from '../journal/blobs.js';
import { Chain } from '../journal/chain.js';
import type { Event } from '../journal/events.js';
import { journalIn } from '../journal/lost.js';
import type { Blobs } from '../skill.js';
import { using } from '../support/using.js';

export interface Checking {
  acceptLosses?: boolean;
  /** By the skill's name, the further blobs that an `Applied.undo` refers to. */
  behind?: Map<string, ((blobs: Blobs, undo: string) => Promise<string[]>) | undefined>;
}

const MOST_NAMED = 5;
const DIGEST = /^[\da-f]{64}$/;

/** It refuses a broken chain. */
function namedIn(home: string): { scans: Set<string>; undos: Set<string>; answered: boolean } {
  const named = { scans: new Set<string>(), undos: new Set<string>(), answered: false };
  using(new Chain(journalIn(home), true), (chain) => {
    for (const { body } of chain.soundRows()) {
      const event = JSON.parse(body) as Event;
      if ('applied' in event && event.applied.undo) named.undos.add(event.applied.undo);
      if ('grading' in event) for (const digest of Object.values(event.grading.artifacts)) named.scans.add(digest);
      if (event.type === 'scans_deleted') for (const digest of event.digests) named.scans.delete(digest);
      if (event.type === 'answered') named.answered = true;
    }
  });
  return named;
}

function isSound(blobs: Blobs, digest: string): boolean {
  try {
    blobs.get(digest);
    return true;
  } catch {
    return false;
  }
}

export class Losses {
  readonly found: string[] = [];
  private answered = false;

  constructor(private readonly checking: Checking) {}

  add(loss: string): void {
    this.found.push(loss);
  }

  /** A journal's folder, and its path within the state. */
  async checkHome(home: string, name: string): Promise<void> {
    const { scans, undos, answered } = namedIn(home);
    this.answered ||= answered;
    const folder = join(home, 'blobs');
    const blobs = openBlobs(folder);
    const files = existsSync(folder) ? readdirSync(folder) : [];
    const stored = new Set(files.map((file) => file.replace(/\.gz$/, '')).filter((digest) => DIGEST.test(digest)));
    const damaged = new Set([...stored].filter((digest) => !isSound(blobs, digest)));
    const named = new Set([...scans, ...undos]);
    const behind = this.checking.behind?.get(name.split('/')[2] ?? '');
    for (const undo of [...undos].filter((digest) => stored.has(digest) && !damaged.has(digest)))
      for (const digest of (await behind?.(blobs, undo)) ?? []) named.add(digest);
    const shown = (digest: string): string => blobFile(`${name}/blobs`, digest);
    for (const digest of damaged) this.add(`the blob ${shown(digest)} is damaged`);
    for (const digest of named)
      if (DIGEST.test(digest) && !stored.has(digest)) this.add(`the blob ${shown(digest)} is missing`);
  }

  /** After the journals. An appliance on which nobody has answered has no such file. */
  checkAnswers(file: string): void {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (this.answered && !(stats?.isFile() && stats.size > 0))
      this.add(`the answers file ${file} is ${stats?.isFile() ? 'empty' : 'missing'}, although answers were given`);
  }

  refuse(outcome: string, cure: string): void {
    const { found } = this;
    if (found.length === 0 || this.checking.acceptLosses) return;
    const more = found.length > MOST_NAMED ? `; and ${found.length - MOST_NAMED} more` : '';
    throw new Refusal(
      `${outcome}: ${found.slice(0, MOST_NAMED).join('; ')}${more}.`,
      `${cure} If it is lost for good, add --accept-losses.`,
    );
  }
}
