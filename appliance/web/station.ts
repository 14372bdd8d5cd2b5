/** One target under one skill, as the service follows it. */
import { Refusal, messageOf } from '../errors.js';
import type { Card } from '../fleet/card.js';
import type { Member } from '../fleet/fleet.js';
import { Lookout, type Shelf } from '../fleet/lookout.js';
import type { RunOptions } from '../journal/events.js';
import { isAlive, readHeartbeat } from '../loop/heartbeat.js';
import { requestStop } from '../loop/operations.js';
import type { Schedule } from '../support/schedule.js';
import { type Clock, systemClock } from '../support/clock.js';
import type { NextRun, TargetView } from './api.js';
import { OpenJournal } from './open-journal.js';
import type { Address } from './runs/protocol.js';
import type { Runner } from './runs/runner.js';
import { Scheduler } from './runs/scheduler.js';
import { SCHEDULE } from './tokens.js';
import { nextRun } from './views/options.js';
import { standingVersion } from './views/standing.js';

export interface StationSetup extends Shelf {
  id: string;
  skill: string;
  address: Address;
  schedule?: Schedule;
  approval?: RunOptions['approval'];
  /** How long after its time a scheduled run may still start, and how old a heartbeat may be. */
  lateMs: number;
  staleMs: number;
  /** The formats of its reports. */
  reports: string[];
}

export type Log = (line: string) => void;

/** How far the card of a target that nobody looks at may lag behind its run. */
const LAG_MS = 5000;
const RETRY_MS = 5000;

export class Station {
  readonly id: string;
  /** Its journal, while that is open. */
  opened?: OpenJournal;
  private readonly lookout: Lookout;
  /** Set while the journal cannot be read. */
  private damage?: { message: string; at: number };
  /** It stays on show until a run opens after it, also where it could not be journalled. */
  private failure?: { opened?: number; message: string };
  private launchedAt = 0;
  private readonly scheduler?: Scheduler;

  constructor(
    readonly setup: StationSetup,
    private readonly runner: Pick<Runner, 'has' | 'start' | 'interrupt'>,
    private readonly log: Log,
    private readonly clock: Pick<Clock, 'now'> = systemClock,
  ) {
    this.id = setup.id;
    this.lookout = new Lookout(setup);
    this.scheduler = setup.schedule && new Scheduler(setup.schedule, setup.lateMs);
  }

  get running(): boolean {
    return this.runner.has(this.id) || isAlive(this.setup.home, this.setup.staleMs);
  }

  /** Opens the journal where it is not open, and takes in what runs have written. */
  open(): OpenJournal {
    if (this.opened?.replaced) this.close();
    this.opened ??= new OpenJournal(this.id, this.setup, this.clock);
    this.opened.usedAt = Date.now();
    this.opened.journal.refresh();
    return this.opened;
  }

  /** Why its journal cannot be trusted, also where it can still be opened. */
  get unreadable(): string | undefined {
    return this.card(LAG_MS) ? undefined : this.damage?.message;
  }

  close(): void {
    this.opened?.journal.close();
    this.opened = undefined;
  }

  /** Starts a run that is due. One that falls due during another follows it. */
  tick(): void {
    const now = this.clock.now();
    if (!this.scheduler?.isAwake(now) || this.running) return;
    const card = this.card(0);
    const due = card && this.scheduler.due(now, card.run);
    if (due) this.launch({ ...due, scheduled: true, by: SCHEDULE });
  }

  next(options: RunOptions): NextRun {
    return nextRun(this.open().journal.state, { ...options, approval: this.setup.approval }, this.clock.now());
  }

  /** With `resumes`, only if that is still the run that it would go on with. */
  start(options: RunOptions, resumes?: number | null): void {
    if (this.running) throw new Refusal(`A run is already at work on ${this.id}.`, 'Wait for it to end, or stop it.');
    if (resumes !== undefined && resumes !== this.next(options).resumes)
      throw new Refusal(`Another run has worked on ${this.id} meanwhile, so other options would apply.`, 'Look again.');
    this.launch(options);
  }

  stop(by: string): void {
    const { journal } = this.open();
    const { run } = journal.state;
    // A run that is still connecting has opened nothing that could carry the request.
    if (this.runner.has(this.id) && (run?.openedAt ?? 0) < this.launchedAt) this.runner.interrupt(this.id);
    else requestStop(journal, by);
    this.scheduler?.skip(this.clock.now());
    this.log(`${this.id}: ${by} asked the run to stop`);
  }

  member(): Member & { home: string } {
    // In this order, so that a run which has just ended is not taken for one that was killed.
    const { running, id: name, setup } = this;
    const beat = readHeartbeat(setup.home);
    const card = this.card(running ? LAG_MS : 0);
    const failure = this.failure?.opened === card?.run?.openedAt ? this.failure?.message : undefined;
    const problem = this.damage?.message ?? (running ? undefined : (failure ?? card?.refused?.reason));
    return {
      name,
      home: setup.home,
      schedule: setup.schedule,
      running,
      beat,
      card,
      problem: problem ?? this.lookout.problem,
    };
  }

  view(): TargetView {
    const { running, card, problem = null } = this.member();
    const { run, changeSet, seq = 0 } = card ?? {};
    return {
      id: this.id,
      skill: this.setup.skill,
      run: run?.id ?? null,
      running,
      interrupted: !running && run?.outcome === null,
      schedule: this.setup.schedule ?? null,
      problem,
      readable: card !== undefined,
      reports: this.setup.reports,
      changeSet: changeSet ? { id: changeSet, seq } : null,
      standingVersion: card ? standingVersion(card, this.setup.answers) : '',
    };
  }

  /** Nothing while the journal cannot be read. */
  private card(lagMs: number): Card | undefined {
    const now = this.clock.now();
    if (this.damage && Math.abs(now - this.damage.at) < RETRY_MS) return undefined;
    try {
      if (this.opened?.replaced) this.close();
      const card = this.lookout.card(now, lagMs, this.opened?.journal);
      this.damage = undefined;
      return card;
    } catch (error) {
      if (!this.damage) this.log(`${this.id}: ${messageOf(error)}`);
      this.damage = { message: messageOf(error), at: now };
      this.close();
      return undefined;
    }
  }

  private launch(options: RunOptions): void {
    const ended = this.runner.start(this.id, { ...this.setup.address, options });
    this.launchedAt = this.clock.now();
    this.failure = undefined;
    this.log(`${this.id}: run started by ${options.by}`);
    void ended.then((message) => {
      if (message) this.failed(message);
      this.log(`${this.id}: ${message ?? 'run ended'}`);
    });
  }

  /** A run that failed before it could say so in the journal would be forgotten at a restart, and raise no alarm. */
  private failed(message: string): void {
    const { run, refused } = this.card(0) ?? {};
    this.failure = { opened: run?.openedAt, message };
    if ((run?.openedAt ?? 0) >= this.launchedAt || (refused?.at ?? 0) >= this.launchedAt) return;
    try {
      this.open().journal.append({ type: 'run_refused', reason: message });
    } catch (error) {
      this.log(`${this.id}: that could not be journalled: ${messageOf(error)}`);
    }
  }
}
