/** Follows a journal by its card, which lies beside it, and opens the journal only when the card is out of date. */
import { join } from 'node:path';
import { messageOf } from '../errors.js';
import { editionOf } from '../journal/cache.js';
import { Chain } from '../journal/chain.js';
import { hasJournal, journalIn } from '../journal/lost.js';
import { emptyState } from '../journal/state.js';
import { Journal } from '../journal/store.js';
import { type Answer } from '../journal/answer.js';
import { answersFor } from '../standing/answers-file.js';
import { standingOf } from '../standing/standing.js';
import { dayOf } from '../support/clock.js';
import { using } from '../support/using.js';
import { journalStamp, readBeside, stampOf, storeBeside } from './beside.js';
import { type Card, cardOf } from './card.js';
import { Soundness } from './soundness.js';

export interface Shelf {
  /** The journal's folder. */
  home: string;
  target: string;
  /** The file of answers. */
  answers: string;
}

interface Filed {
  /** Of the code, and of the answers' file. */
  stamp: string;
  head: string;
  /** The days between which no answer expires. */
  days: [string, string];
  /** Why the answers could not be read. */
  problem?: string;
  card: Card;
}

let edition: string | undefined;
const cardIn = (home: string): string => join(home, 'card.json');

function stampFor({ answers }: Shelf): string {
  edition ??= editionOf(...['.', '../journal/', '../standing/'].map((folder) => new URL(folder, import.meta.url)));
  return `${edition} ${stampOf(answers)}`;
}

function answersOf({ answers, target }: Shelf): { answers: Answer[]; problem?: string } {
  try {
    return { answers: answersFor(answers, target) };
  } catch (error) {
    return { answers: [], problem: messageOf(error) };
  }
}

/** Makes the card of the journal as it is folded now, and stores it where it can. */
export function fileCard(shelf: Shelf, { state, head }: Journal, now = Date.now()): Filed {
  const stamp = stampFor(shelf);
  const { answers, problem } = answersOf(shelf);
  const ends = answers.map(({ expires }) => expires).sort();
  const [past, next] = [ends.findLast((end) => end < dayOf(now)), ends.find((end) => end >= dayOf(now))];
  const card = cardOf(state, standingOf(state, answers, now));
  const filed: Filed = { stamp, head, days: [past ?? '', next ?? '9'], problem, card };
  storeBeside(cardIn(shelf.home), filed);
  return filed;
}

export class Lookout {
  readonly soundness: Soundness;
  private filed?: Filed;
  private seen?: { stamp: string; at: number };

  constructor(private readonly shelf: Shelf) {
    this.soundness = new Soundness(shelf.home);
  }

  get problem(): string | undefined {
    return this.filed?.problem;
  }

  /** Refuses a journal that cannot be read, or is damaged. A card may be `lagMs` behind it, and `open` is the journal where it is open already. */
  card(now: number, lagMs = 0, open?: Journal): Card {
    const { home } = this.shelf;
    if (!hasJournal(home)) return cardOf(emptyState(), standingOf(emptyState(), [], now));
    const card = this.follow(now, lagMs, open);
    this.soundness.require(card.seq);
    return card;
  }

  private follow(now: number, lagMs: number, open?: Journal): Card {
    const stamp = journalStamp(this.shelf.home);
    const unchanged = this.seen && (this.seen.stamp === stamp || Math.abs(now - this.seen.at) < lagMs);
    if (!open && unchanged && this.holds(this.filed, now)) return this.filed.card;
    this.seen = undefined;
    open?.refresh();
    this.filed = open ? (this.current(open.head, now) ?? fileCard(this.shelf, open, now)) : this.read(now);
    this.seen = { stamp, at: now };
    return this.filed.card;
  }

  private read(now: number): Filed {
    const { home } = this.shelf;
    const { hash } = using(new Chain(journalIn(home), true), (chain) => chain.tip());
    const make = (journal: Journal): Filed => fileCard(this.shelf, journal, now);
    return this.current(hash, now) ?? using(new Journal(home, { readonly: true }), make);
  }

  private current(head: string, now: number): Filed | undefined {
    const filed = this.filed?.head === head ? this.filed : readBeside<Filed>(cardIn(this.shelf.home));
    return filed?.head === head && this.holds(filed, now) ? filed : undefined;
  }

  private holds(filed: Filed | undefined, now: number): filed is Filed {
    return filed?.stamp === stampFor(this.shelf) && filed.days[0] < dayOf(now) && dayOf(now) <= filed.days[1];
  }
}
