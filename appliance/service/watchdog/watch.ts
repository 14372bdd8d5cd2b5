/** Looks at one target's journals and heartbeats, from outside the process that writes them. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Config, TargetConfig } from '../../config.js';
import { messageOf } from '../../errors.js';
import { Lookout } from '../../fleet/lookout.js';
import { Chain } from '../../journal/chain.js';
import { hasJournal, journalIn } from '../../journal/lost.js';
import { Journal } from '../../journal/store.js';
import { readHeartbeat } from '../../loop/heartbeat.js';
import { oneLine } from '../../support/text.js';
import { using } from '../../support/using.js';
import { lostNights, signMissed } from '../missed.js';
import { Misdated } from '../schedule.js';
import { type Sighting, type Trouble, missedStart, troublesOf } from './alarms.js';

export interface Alarm {
  key: string;
  kind: Trouble['kind'];
  target: string;
  text: string;
}

/** A journal younger than this may not have its tables yet. */
const CREATION_MS = 5000;

export class Watch {
  private readonly lookouts = new Map<string, Lookout>();
  /** What the last `verify` found, by the journal's folder. */
  private readonly damage = new Map<string, string>();
  private readonly misdated = new Misdated();

  constructor(
    private readonly target: Pick<TargetConfig, 'name' | 'schedule'>,
    /** Holds a folder for each skill that has worked on the target. */
    private readonly folder: string,
    private readonly config: Pick<Config, 'alerts' | 'answers'>,
  ) {}

  alarms(now: number): Alarm[] {
    const { name, schedule } = this.target;
    const { alerts } = this.config;
    const troubles: Trouble[] = [];
    const sightings = new Map<string, Sighting>();
    for (const home of this.homes()) {
      try {
        const sighting = this.look(home, now);
        if (sighting) sightings.set(home, sighting);
        if (this.damage.has(home)) throw new Error(this.damage.get(home));
      } catch (error) {
        troubles.push({ kind: 'unreadable', occurrence: home.slice(this.folder.length + 1), text: messageOf(error) });
      }
    }
    troubles.push(...[...sightings.values()].flatMap((sighting) => troublesOf(sighting, alerts, now)));
    troubles.push(
      ...missedStart(
        schedule,
        [...sightings.values()].map((one) => this.wellDated(one, now)),
        alerts,
        now,
      ),
    );
    this.sign(sightings, now);
    return troubles.map(({ kind, occurrence, text }) => ({
      key: `${name} ${kind} ${occurrence}`,
      kind,
      target: name,
      text: oneLine(`${name}: ${text}`, 900),
    }));
  }

  /** Follows each chain from its first entry, which nothing else does from day to day. */
  verify(): void {
    this.damage.clear();
    for (const home of this.homes()) {
      try {
        if (hasJournal(home)) using(new Chain(journalIn(home), true), (chain) => chain.verify());
      } catch (error) {
        this.damage.set(home, messageOf(error));
      }
    }
  }

  private wellDated({ card, beat }: Sighting, now: number): Sighting {
    const { run, missed } = card;
    return {
      beat,
      card: {
        ...card,
        run: run && !this.misdated.has(run.openedAt, now) ? run : undefined,
        missed: missed && !this.misdated.has(missed.due, now) ? missed : undefined,
      },
    };
  }

  private homes(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder).map((skill) => join(this.folder, skill)) : [];
  }

  private look(home: string, now: number): Sighting | undefined {
    if (!hasJournal(home)) return undefined;
    const shelf = { home, target: this.target.name, answers: this.config.answers };
    const lookout = this.lookouts.get(home) ?? new Lookout(shelf);
    this.lookouts.set(home, lookout);
    try {
      // A run writes its end before it removes its heartbeat, so the heartbeat is read first.
      return { beat: readHeartbeat(home), card: lookout.card(now) };
    } catch (error) {
      if (Math.abs(now - statSync(journalIn(home)).birthtimeMs) < CREATION_MS) return undefined;
      throw error;
    }
  }

  /** The Sign goes to the journal of the latest run. */
  private sign(sightings: Map<string, Sighting>, now: number): void {
    const { schedule } = this.target;
    const lateMs = this.config.alerts.late_seconds * 1000;
    const activities = [...sightings].map(([home, { card, beat }]) => ({ ...card, beat, home }));
    const [latest] = activities
      .filter(({ run }) => run)
      .sort((a, b) => (b.run?.openedAt ?? 0) - (a.run?.openedAt ?? 0));
    if (!schedule || !latest || !lostNights(schedule, activities, lateMs, now)) return;
    try {
      using(new Journal(latest.home, { clock: { now: () => now } }), (journal) =>
        signMissed(journal, schedule, lateMs, now),
      );
    } catch {
      // The alarm goes out all the same, and the next look tries again.
    }
  }
}
