/** Looks at one target's journals and heartbeats, from outside the process that writes them. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Config, TargetConfig } from '../../config.js';
import { messageOf } from '../../errors.js';
import { Lookout } from '../../fleet/lookout.js';
import { hasJournal, journalIn } from '../../journal/lost.js';
import { Journal } from '../../journal/store.js';
import { readHeartbeat } from '../../loop/heartbeat.js';
import { DAY } from '../../support/clock.js';
import { oneLine } from '../../support/text.js';
import { using } from '../../support/using.js';
import { lostNights, signMissed } from '../../fleet/missed.js';
import { Misdated } from '../../support/schedule.js';
import { type Sighting, type Trouble, missedStart, troublesOf } from '../../fleet/alarms.js';

export interface Alarm {
  key: string;
  kind: Trouble['kind'];
  target: string;
  text: string;
}

/** A journal younger than this may not have its tables yet. */
const CREATION_MS = 5000;

/** Syslog takes little more than this. */
const MOST_CHARACTERS = 900;

/** An alarm ends with its cure, so one that is too long loses its middle. */
function withBothEnds(text: string): string {
  const half = MOST_CHARACTERS / 2;
  return text.length > MOST_CHARACTERS ? `${text.slice(0, half - 1)}…${text.slice(-half)}` : text;
}

export class Watch {
  private readonly lookouts = new Map<string, Lookout>();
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
      text: withBothEnds(oneLine(`${name}: ${text}`)),
    }));
  }

  /** Whether no process has followed one of its chains to the end for a day. */
  get overdue(): boolean {
    const homes = this.homes().filter((home) => existsSync(journalIn(home)));
    return homes.some((home) => Math.abs(Date.now() - this.lookoutOn(home).soundness.checkedAt) > DAY);
  }

  /** Follows each chain from its first entry, which nothing else does for a long one from day to day. */
  verify(): void {
    for (const home of this.homes()) {
      try {
        if (hasJournal(home)) this.lookoutOn(home).soundness.check();
      } catch {
        // It cannot be opened, which `alarms` finds and tells.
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

  private lookoutOn(home: string): Lookout {
    const shelf = { home, target: this.target.name, answers: this.config.answers };
    const lookout = this.lookouts.get(home) ?? new Lookout(shelf);
    this.lookouts.set(home, lookout);
    return lookout;
  }

  private look(home: string, now: number): Sighting | undefined {
    if (!hasJournal(home)) return undefined;
    const lookout = this.lookoutOn(home);
    try {
      // A run writes its end before it removes its heartbeat, so the heartbeat is read first.
      return { beat: readHeartbeat(home), card: lookout.card(now) };
    } catch (error) {
      const young = Math.abs(now - statSync(journalIn(home)).birthtimeMs) < CREATION_MS;
      if (young && !lookout.soundness.checkedAt) return undefined;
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
