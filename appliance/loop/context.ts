import { systemClock } from '../support/clock.js';
import type { Clock } from '../support/clock.js';
import type { Event, Phase, RunOptions } from '../journal/events.js';
import { type State, recordOf } from '../journal/state.js';
import type { Brief, Subject, Workspace } from '../skill.js';
import type { Limits } from '../limits.js';
import { type Ladder, usualLadder } from './ladder.js';
import type { Parts } from './parts.js';
import { Semaphore } from '../support/semaphore.js';

/** What one process needs for its actions. Whatever must outlive the process is in the journal instead. */
export class Context {
  readonly state: State;
  readonly workspace: Workspace;
  readonly ladder: Ladder;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly random: () => number;
  /** Held by each action, so that an inspection never sees a change that is not committed. */
  readonly target = new Semaphore();
  subject: Subject = { label: '', environment: '', facts: {} };
  /** This process made the committed checkpoint, so going back to it rewinds nobody else's work. */
  fresh = false;
  /** The checkpoints that this process saved. */
  readonly saved = new Set<string>();
  /** Its workspace says so, or it has been seen in use. ./use.js has what follows from it. */
  inService: boolean;
  /** It has opened a run, and not ended it. */
  running = false;
  /** It has restarted the target. */
  restarted = false;
  /** What the target was last asked to do. */
  phase?: Phase;
  /** How often blocked items have been checked for waking. */
  sweeps = 0;
  /** Failed proofs that no replay could reproduce. */
  unreproduced = 0;
  /** How far through `state.judged` the memory has been told. */
  learned = 0;
  private briefs = { commits: -1, of: new Map<string, Brief>() };

  constructor(
    readonly parts: Parts,
    public options: RunOptions,
    public signal: AbortSignal,
  ) {
    this.state = parts.journal.refresh();
    this.workspace = parts.workspace;
    this.ladder = parts.script ?? usualLadder;
    this.inService = parts.workspace.inService ?? false;
    this.limits = parts.limits;
    this.clock = parts.clock ?? systemClock;
    this.random = parts.random ?? Math.random;
  }

  append(...events: Event[]): void {
    if (events.length > 0) this.parts.journal.append(...events);
  }

  /** Stores where the run is. A scan or an undo is no run, and leaves the cursor alone. */
  step(step: Phase, item?: string): void {
    try {
      if (this.running) this.append({ type: 'stepped', step, item });
    } catch (error) {
      // A change must be taken back even when nothing can be journalled any more.
      if (step !== 'revert') throw error;
    }
  }

  async timed<T>(phase: Phase, effect: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const start = this.clock.now();
    if (phase !== 'model') this.phase = phase;
    if (phase !== 'model' && phase !== 'brief') this.step(phase);
    try {
      return await effect(this.signal);
    } finally {
      this.append({ type: 'spent', phase, ms: Math.round(this.clock.now() - start) });
    }
  }

  freshBrief(item: string): Promise<Brief> {
    const { drafts } = recordOf(this.state, item).budget;
    return this.timed('brief', (signal) => this.workspace.queue.brief(item, signal, drafts));
  }

  /** A brief holds until the next commit. */
  async brief(item: string): Promise<Brief> {
    if (this.briefs.commits !== this.state.commits) this.briefs = { commits: this.state.commits, of: new Map() };
    const brief = this.briefs.of.get(item) ?? (await this.freshBrief(item));
    this.briefs.of.set(item, brief);
    return brief;
  }

  /** Each round of drafts uses its brief up, since a skill may widen the grammar after plans that failed. */
  async useBrief(item: string): Promise<Brief> {
    const brief = await this.brief(item);
    this.briefs.of.delete(item);
    return brief;
  }
}
