/**
 * A server says when it is refused. What its logs said before the changes is learnt, and a refusal or a failure of a new
 * kind is a complaint. One that follows a change at once fails the health check. The others are kept for the harness,
 * which knows the changes that are in place.
 */
import {
  type Applied,
  type ChangeInPlace,
  type Check,
  type Complaint,
  type Notes,
  groupBy,
  oneLine,
  redact,
} from '../../../appliance/sdk.js';
import { type Viewpoint, viewOf } from '../subsystems/effect.js';
import { NoAnswer } from '../subsystems/evidence.js';
import type { Inventory } from '../undo/inventory.js';
import type { Bracket } from '../undo/tracker.js';
import { likelyCauses } from './blame.js';
import { type Line, Logs } from './logs.js';
import { gravityOf, missesHost } from './templates.js';

/** The topic of the notes whose keys are the templates that the server is known to say. */
const USUAL = 'usual complaints';
const LEARNT = 'learnt';
const MOST = { known: 20_000, quoted: 3, told: 10 };
/** A refusal that nothing links to a change must come this often in one check, where it may be anybody's doing. */
const INSISTENT = 3;

/** On the clone, systemd starts the cron jobs, so they run in this SELinux domain. On the server they run in cron's. */
const OUR_JOBS = /avc: .*:initrc_t:/;

interface Parts extends Viewpoint {
  inventory: Inventory;
  notes: Notes;
}

/** A secret that is cut in half would no longer be known for one. */
const quote = ({ source, text }: Line): string => `${source}: "${oneLine(redact(text), 300)}".`;
const distinct = (lines: Line[]): Line[] => [...new Map(lines.toReversed().map((one) => [one.template, one])).values()];

/** The check after the change says so. */
function unlessNoAnswer(error: unknown): Line[] {
  if (error instanceof NoAnswer) return [];
  throw error;
}

export class Complaints implements Bracket {
  private logs?: Logs;
  /** Not yet told to the harness. */
  private heard: Line[] = [];
  /** What this process has applied, and the latest batch, unless that has been taken back. */
  readonly changes: Applied[] = [];
  private batch: Applied[] = [];
  /** Templates that were heard while no change was on trial, and so show nothing about the next. */
  private readonly ongoing = new Set<string>();
  /** For each template that failed a check: how often, and when the change that it first followed began. */
  private readonly failed = new Map<string, { times: number; since: number }>();
  private began = 0;
  private isReversal = false;

  constructor(private readonly parts: Parts) {}

  notice(touched?: string[], reversal = false): void {
    this.isReversal = reversal;
    if (!touched) this.batch = [];
  }

  async before(signal: AbortSignal): Promise<void> {
    // What goes on after a failed check is the change's own, which is about to be taken back.
    const lines = this.logs && this.batch.length === 0 ? await this.listen(signal).catch(unlessNoAnswer) : [];
    for (const { template } of lines) this.ongoing.add(template);
    this.began = Date.now();
  }

  after(applied: Applied[]): void {
    this.batch = this.isReversal ? [] : applied;
    this.changes.push(...this.batch);
  }

  /** For the health check after a batch. */
  async check(signal: AbortSignal): Promise<Check> {
    try {
      const lines = (await this.listen(signal)).filter(({ template }) => !this.ongoing.has(template));
      if (this.changes.length === 0) for (const { template } of lines) this.ongoing.add(template);
      const check = this.judge(this.batch.length > 0 ? lines : [], this.batch);
      if (check.status === 'ok') this.batch = [];
      return check;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      const detail = `The logs cannot be read: ${error.message}.`;
      return { name: 'complaints', status: this.logs ? 'failed' : 'warning', detail };
    }
  }

  /** Judges all that a clone says during `work`, with what its exercises printed. With no change in place, it is also learnt. */
  async during(
    work: () => Promise<[source: string, text: string][]>,
    isUnchanged: boolean,
    signal: AbortSignal,
  ): Promise<Check> {
    await this.listen(signal);
    const earlier = [...this.heard];
    const printed = await work();
    const logged = await this.listen(signal);
    const lines = [
      ...logged.filter(({ text }) => !OUR_JOBS.test(text)),
      ...this.unusual(printed.flatMap(([source, text]) => this.logs?.lineOf(source, text) ?? [])),
    ];
    this.heard = earlier;
    const check = this.judge(lines, this.changes);
    if (isUnchanged) this.learn(lines);
    return check;
  }

  /** The clone has been put back, so what its logs hold beyond this point never happened. */
  async skip(signal: AbortSignal): Promise<void> {
    const earlier = [...this.heard];
    const lines = await this.listen(signal);
    this.heard = earlier;
    if (this.changes.length === 0) this.learn(lines);
  }

  async tell(changes: ChangeInPlace[], signal: AbortSignal): Promise<Complaint[]> {
    if (changes.length === 0 && !this.logs && !this.parts.notes.read(USUAL).has(LEARNT)) return [];
    try {
      await this.listen(signal);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      return changes.length > 0 ? [{ said: `The logs cannot be read: ${error.message}.`, items: [] }] : [];
    }
    // One that failed two checks has been traced to its change by trial, and must still fail the next such change.
    const lines = distinct(this.heard.splice(0)).filter(({ template }) => (this.failed.get(template)?.times ?? 0) < 2);
    const told = lines.flatMap((line) => {
      const since = this.failed.get(line.template)?.since ?? 0;
      const earlier = changes.filter(({ at }) => at <= line.at);
      const items = likelyCauses(
        line,
        earlier.filter(({ at }) => at >= since),
      ).map(([{ item }]) => item);
      const isNews = items.length > 0 || (since === 0 && earlier.length > 0 && gravityOf(line.text) === 'refusal');
      return isNews && !this.isNewcomer(line, earlier) ? { line, items } : [];
    });
    // A change that is taken back for a complaint may be tried again, and the complaint must then count again.
    const isOnTrial = (line: Line): boolean =>
      this.failed.has(line.template) ||
      (this.changes.length > 0 && told.some((one) => one.line === line && one.items.length > 0));
    this.learn(lines.filter((line) => !isOnTrial(line)));
    return told.slice(0, MOST.told).map(({ line, items }) => ({ said: quote(line), items }));
  }

  private judge(all: Line[], applied: Applied[]): Check {
    const changes = applied.map((one) => ({ applied: one }));
    const harms = [...groupBy(all, ({ template }) => template).values()].flatMap(([line, ...repeats]) => {
      if (!line || this.isNewcomer(line, changes)) return [];
      const resources = likelyCauses(line, changes).flatMap(([, linked]) => linked);
      const isSure = gravityOf(line.text) === 'refusal' && (this.parts.server ?? repeats.length + 1 >= INSISTENT);
      return resources.length > 0 || isSure ? { line, resources } : [];
    });
    if (harms.length === 0) return { name: 'complaints', status: 'ok', detail: '' };
    for (const { line } of harms) {
      const { times = 0, since = this.began - 60_000 } = this.failed.get(line.template) ?? {};
      this.failed.set(line.template, { times: times + 1, since });
    }
    const changed = [...new Set(harms.flatMap(({ resources }) => resources.map((one) => one.replace(/^\w+:/, ''))))];
    const quotes = harms.slice(0, MOST.quoted).map(({ line }) => quote(line));
    return {
      name: 'complaints',
      status: 'failed',
      detail: `This is new in the logs. ${quotes.join(' ')}${changed.length > 0 ? ` What changed: ${changed.slice(0, 8).join(', ')}.` : ''}`,
      choices: 'Change what was refused so that it works under the rule, or waive the rule.',
    };
  }

  /** A program or a unit that a change has brought did not work before either. Its own rule judges it. */
  private isNewcomer({ source, text, service }: Line, changes: { applied: Applied }[]): boolean {
    if (service) return false;
    const names = [source, ...(text.match(/[\w@.-]+\.service|(?<=comm=")[^"]+/g) ?? [])].map((name) =>
      name.replace(/\.service$/, ''),
    );
    return changes.some(({ applied: { resources, effects } }) => {
      const added = effects.flatMap(({ resource, summary }) =>
        /^(?:installed|started)/.test(summary) ? resource : [],
      );
      const installs = added.some((resource) => resource.startsWith('package:'));
      const brought = [...added, ...(installs ? resources.filter((one) => /\/(?:s?bin|system)\//.test(one)) : [])];
      return brought.some((resource) =>
        names.some((name) => resource.replace(/.*[/:]/, '').replace(/\.service$/, '') === name),
      );
    });
  }

  /** Returns the lines of unusual kinds since the last time. A server that has never been listened to has none. */
  private async listen(signal: AbortSignal): Promise<Line[]> {
    const view = viewOf(this.parts, signal);
    if (!this.logs) await this.parts.inventory.refresh('configuration', signal);
    const logs = this.logs ?? (await Logs.of(view));
    const lines = (await logs.read(view)).filter(({ text }) => !this.parts.server || !missesHost(text, view.site));
    this.logs = logs;
    if (!this.parts.notes.read(USUAL).has(LEARNT)) this.learn(lines, true);
    const fresh = this.unusual(lines);
    this.heard.push(...fresh);
    return fresh;
  }

  private unusual(lines: Line[]): Line[] {
    const known = this.parts.notes.read(USUAL);
    return lines.filter(({ template }) => !known.has(template));
  }

  private learn(lines: Line[], isFirst = false): void {
    const { notes } = this.parts;
    const keys = [...(isFirst ? [LEARNT] : []), ...distinct(this.unusual(lines)).map(({ template }) => template)];
    const known = [...notes.read(USUAL).keys()].filter((key) => key !== LEARNT);
    const oldest = known.slice(0, Math.max(0, known.length + keys.length - MOST.known));
    if (keys.length > 0)
      notes.write(
        USUAL,
        Object.fromEntries([...oldest.map((key) => [key, null] as const), ...keys.map((key) => [key, true] as const)]),
      );
  }
}
