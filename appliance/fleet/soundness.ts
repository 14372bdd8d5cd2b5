/**
 * Whether a journal's chain holds from its first entry. Opening a journal checks only its end, so what a whole check
 * finds is kept beside the journal, where the service, the watchdog and `status --all` all see it.
 */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, messageOf } from '../errors.js';
import { Chain } from '../journal/chain.js';
import { journalIn } from '../journal/lost.js';
import { isAlive } from '../loop/heartbeat.js';
import { using } from '../support/using.js';
import { journalStamp, readBeside, storeBeside } from './beside.js';

interface Checked {
  /** Of the journal as it was checked. */
  stamp: string;
  entries?: number;
  at: number;
  damage?: { reason: string; cure: string };
}

/** A journal up to this size is checked in a moment. A longer one is left to the watchdog. */
const SHORT = { bytes: 16 * 2 ** 20, entries: 20_000 };
const RUN_SILENCE_MS = 60_000;
/** A journal that keeps growing rests this long between checks, so that they take a fixed share of the time. */
const REST_MS_PER_ENTRY = 1;

function followed(chain: Chain): Pick<Checked, 'entries' | 'damage'> {
  try {
    return { entries: chain.verify().seq };
  } catch (error) {
    if (error instanceof Refusal) return { damage: { reason: error.reason, cure: error.cure } };
    const reason = `${chain.file} cannot be read to its end: ${messageOf(error)}.`;
    return { damage: { reason, cure: 'Check its disk, and restore it from a backup with `restore`.' } };
  }
}

export class Soundness {
  private readonly file: string;
  /** What this process found and could not store. */
  private unstored?: Checked;

  constructor(private readonly home: string) {
    this.file = join(home, 'card.json.checked');
  }

  /** When the whole chain was last checked, by any process. */
  get checkedAt(): number {
    return this.latest()?.at ?? 0;
  }

  /** Follows the whole chain, however long it is. Refuses only a journal that cannot even be opened. */
  check(): void {
    const stamp = journalStamp(this.home);
    const checked = { stamp, ...using(new Chain(journalIn(this.home), true), followed), at: Date.now() };
    this.unstored = storeBeside(this.file, checked) ? undefined : checked;
  }

  /** Refuses a journal that is damaged, as far as is known or soon found out. */
  require(entries: number): void {
    if (this.isDue(entries)) this.check();
    const damage = this.latest()?.damage;
    if (damage) throw new Refusal(damage.reason, damage.cure);
  }

  private isDue(entries: number): boolean {
    const known = this.latest();
    // A run changes its journal many times a second.
    if (known?.stamp === journalStamp(this.home) || isAlive(this.home, RUN_SILENCE_MS)) return false;
    if (known?.damage) return true;
    const grown = entries > (known?.entries ?? Infinity);
    if (grown && Math.abs(Date.now() - this.checkedAt) < entries * REST_MS_PER_ENTRY) return false;
    return entries <= SHORT.entries && statSync(journalIn(this.home)).size <= SHORT.bytes;
  }

  private latest(): Checked | undefined {
    const stored = readBeside<Checked>(this.file);
    return this.unstored && this.unstored.at >= (stored?.at ?? 0) ? this.unstored : stored;
  }
}
