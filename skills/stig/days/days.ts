/**
 * Ordinary days on the clone: its services restart, its people log in, its jobs run, its logs rotate, its packages are
 * upgraded and its passwords age. That is done before the changes and after them, and the clone is put back each time.
 */
import { type Grade, type OrdinaryDays, Outage, note, someOf } from '../../../appliance/sdk.js';
import { likelyCauses } from '../complaints/blame.js';
import type { Complaints } from '../complaints/complaints.js';
import type { Grader } from '../grading/grader.js';
import { linesOf, outputOf, script, sectionsOf } from '../host/ssh/scripts.js';
import { type Viewpoint, viewOf } from '../subsystems/effect.js';
import { NoAnswer } from '../subsystems/evidence.js';
import type { Inventory } from '../undo/inventory.js';
import { resourcesOf } from '../undo/record.js';
import type { UndoLog } from '../undo/undo-log.js';
import { type Exercise, JOB_SECONDS, exercisesOf } from './exercises.js';
import type { GoingBack } from './going-back.js';
import { type Outcome, DAYS_LATER, accountOf, checkOf, earlier, lossIn } from './outcomes.js';

const [ISOLATE, REINSTALL, LATER] = ['isolate', 'reinstall', 'later'].map((name) =>
  script(import.meta.url, `${name}.sh`),
) as [string, string, string];
const WATCHED = script(import.meta.url, 'watched.sh');
/** In seconds: for a job that cannot be compared and may yet undo a fix, and the longest that is worth repeating months on. */
const BRIEFLY = 10;

interface Parts extends Viewpoint {
  inventory: Inventory;
  log: UndoLog;
  grader: Grader;
  complaints: Complaints;
  goingBack: GoingBack;
}

export class Days {
  /** Or why there could be none. */
  private before?: Outcome[] | string;
  private readonly lethal = new Set<string>();
  private readonly unsteady = new Set<string>();
  private rounds = 0;

  constructor(private readonly parts: Parts) {}

  /** Before any change. */
  async learn(signal: AbortSignal): Promise<void> {
    if (!this.before) note('Trying what the server does on ordinary days, on the clone.');
    while (!this.before) {
      const [known, outcomes] = [this.lethal.size, [] as Outcome[]];
      try {
        await this.isolated(() => this.both(outcomes, () => Promise.resolve(), signal), signal);
        this.before = outcomes;
      } catch (error) {
        if (error instanceof NoAnswer) this.before = error.message;
        else if (!(error instanceof Outage) || this.lethal.size === known) throw error;
      }
      await this.parts.goingBack.toStart(signal);
      await this.parts.complaints.skip(signal);
    }
  }

  async live(items: string[], signal: AbortSignal): Promise<OrdinaryDays> {
    const { before = 'the rehearsal made no change' } = this;
    const { goingBack, complaints } = this.parts;
    if (typeof before === 'string')
      return { checks: [], grades: [], tried: [], untried: [`all of it, since ${before}`] };
    const days: OrdinaryDays = { checks: [], grades: [], ...accountOf(before) };
    if (this.unsteady.size > 0)
      days.untried.push(`${someOf([...this.unsteady], 10)}, since it fails at times with no change made`);
    const outcomes: Outcome[] = [];
    const between = async (): Promise<void> => {
      if (items.length === 0) return;
      await this.reinstall(days, signal);
      days.grades = await this.undone(items, outcomes, signal);
    };
    try {
      const said = await this.isolated(() => this.both(outcomes, between, signal), signal);
      const lost = outcomes.filter((outcome) => lossIn(outcome, this.expected(outcome)));
      const firsts = lost.filter(({ exercise, later }) => !later || !earlier(lost, exercise, false));
      const losses = firsts.flatMap((outcome) => lossIn(outcome, this.expected(outcome)) ?? []);
      // What fails with no change in place has not been compared fairly, and must not be held against the next.
      if (this.isUnchanged()) for (const { exercise } of lost) this.unsteady.add(exercise.name);
      const changes = complaints.changes.map((applied) => ({ applied }));
      const linked = losses.flatMap((text) => likelyCauses({ text }, changes).flatMap(([, resources]) => resources));
      days.checks = [checkOf(losses, [...new Set(linked.map((one) => one.replace(/^\w+:/, '')))]), said];
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      days.checks = [checkOf([`they could be tried at all, and now ${error.message}.`], [])];
    }
    await goingBack.toChanges(signal);
    await complaints.skip(signal);
    this.rounds++;
    days.tried.push(
      `jobs and logins ${DAYS_LATER} days on${goingBack.isExact ? '' : ', by making the accounts older'}`,
    );
    return days;
  }

  /** Only a snapshot shows that no trace of a change is left. */
  private isUnchanged(): boolean {
    return !this.before || (this.parts.goingBack.isExact && this.parts.log.isEmpty());
  }

  /** Without snapshots, a job may have used up its input in an earlier round, so only those count that can be repeated. */
  private expected({ exercise, later }: Outcome): Outcome | undefined {
    const before = typeof this.before === 'object' && !this.unsteady.has(exercise.name) ? this.before : [];
    const isRepeated = !this.parts.goingBack.isExact && this.rounds > 0 && exercise.kind === 'job';
    return (isRepeated ? earlier(before, exercise, true) : undefined) ?? earlier(before, exercise, later);
  }

  private async isolated<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const { guest, goingBack } = this.parts;
    await goingBack.mark(signal);
    const isolate = (state: string): ReturnType<typeof guest.run> =>
      guest.run({ script: ISOLATE, args: [state], seconds: 120 }, signal);
    const outcome = await isolate('on');
    if (outcome.code !== 0) throw new NoAnswer(`the clone could not be cut off from the network: ${outputOf(outcome)}`);
    const result = await work();
    await isolate('off');
    return result;
  }

  /** Today's exercises, then `between`, then those of months later. Returns what the logs say of it all. */
  private both(
    outcomes: Outcome[],
    between: () => Promise<void>,
    signal: AbortSignal,
  ): ReturnType<Complaints['during']> {
    const { guest, inventory, complaints, goingBack } = this.parts;
    const move = async (days: number, how: string): Promise<boolean> =>
      (await guest.run({ script: LATER, args: [String(days), how], seconds: 120 }, signal)).code === 0;
    return complaints.during(
      async () => {
        await inventory.refresh('system', signal);
        const exercises = await exercisesOf(viewOf(this.parts, signal));
        for (const exercise of exercises) outcomes.push(await this.perform(exercise, false, signal));
        await between();
        const hasClock = goingBack.isExact && (await move(DAYS_LATER, 'clock'));
        if (!hasClock) await move(DAYS_LATER, 'accounts');
        const first = typeof this.before === 'object' ? this.before : outcomes;
        for (const exercise of exercises.filter(({ lasts }) => lasts)) {
          const { ending, seconds = 0 } = earlier(first, exercise, false) ?? {};
          if (ending === 'worked' && seconds < BRIEFLY) outcomes.push(await this.perform(exercise, true, signal));
        }
        if (!hasClock) await move(-DAYS_LATER, 'accounts');
        const compared = outcomes.filter(({ exercise }) => earlier(first, exercise, false));
        return compared.flatMap(({ exercise, said }) => said.map((text): [string, string] => [exercise.name, text]));
      },
      this.isUnchanged(),
      signal,
    );
  }

  private async perform(exercise: Exercise, later: boolean, signal: AbortSignal): Promise<Outcome> {
    const nothing = { exercise, later, seconds: 0, has: [], said: [], changed: [] };
    if (this.lethal.has(exercise.name)) return { ...nothing, ending: 'cut us off' };
    const then = this.expected({ ...nothing, ending: 'worked' });
    const limit = !this.before ? JOB_SECONDS : then?.ending === 'worked' ? JOB_SECONDS + 2 * then.seconds : BRIEFLY;
    const once = async (): Promise<Outcome> => {
      const [began, command] = [
        performance.now(),
        exercise.command({ seconds: Math.ceil(limit), had: then?.has ?? [], later }),
      ];
      const wrapped = `exercise() (\n${command.script}\n)\n${WATCHED}`;
      const { code, stopped, stdout } = await this.parts.guest.run(
        { ...command, script: wrapped, seconds: Math.ceil(limit) + 120 },
        signal,
      );
      const lines = linesOf(stdout.toString().split('\n== changed\n')[0] ?? '');
      const shows = exercise.kind === 'login' || exercise.kind === 'port';
      return {
        ...{ exercise, later, seconds: (performance.now() - began) / 1000 },
        ending: stopped || code === 124 ? 'too long' : code === 0 ? 'worked' : 'failed',
        has: lines.flatMap((line) => (shows && line.startsWith('has ') ? line.slice('has '.length) : [])),
        said: lines.filter((line) => !shows || !line.startsWith('has ')),
        changed: linesOf(sectionsOf(stdout).get('changed') ?? ''),
      };
    };
    try {
      const outcome = await once();
      // A service that has just restarted may need a moment, and a job may have met its own earlier run.
      return lossIn(outcome, then) && outcome.ending !== 'too long' ? await this.afterPause(once, signal) : outcome;
    } catch (error) {
      if (error instanceof Outage && !this.before) this.lethal.add(exercise.name);
      throw error;
    }
  }

  private async afterPause(once: () => Promise<Outcome>, signal: AbortSignal): Promise<Outcome> {
    await this.parts.guest.run({ script: 'sleep 3', seconds: 60 }, signal);
    return once();
  }

  private async reinstall({ tried, untried }: OrdinaryDays, signal: AbortSignal): Promise<void> {
    const { guest, log } = this.parts;
    const args = log.altered().slice(0, 1000);
    if (args.length === 0) return;
    const parts = sectionsOf((await guest.run({ script: REINSTALL, args, seconds: 3600 }, signal)).stdout);
    const [done = [], unable = []] = ['done', 'unable'].map((name) => linesOf(parts.get(name) ?? ''));
    if (done.length > 0) tried.push(`an upgrade of ${someOf(done, 10)}`);
    if (unable.length > 0) untried.push(`an upgrade of ${someOf(unable, 10)}, for want of the package`);
    const why = parts.has('no dpkg') ? 'is tried only on Debian and Ubuntu' : 'did not end';
    if (!parts.has('end')) untried.push(`an upgrade of the packages whose files were changed, which ${why}`);
  }

  /** The grades of those items that the days have made fail. */
  private async undone(items: string[], outcomes: Outcome[], signal: AbortSignal): Promise<Grade[]> {
    const { goingBack, grader } = this.parts;
    const touched = resourcesOf(await goingBack.changesSince(signal));
    const { grades } = await grader.regrade(items, touched, signal);
    return grades
      .filter(({ verdict }) => verdict === 'fail')
      .map((grade) => {
        const culprits = outcomes.flatMap(({ exercise, changed }) => {
          const own = changed.filter(
            (path) =>
              grade.unmet.some((line) => line.includes(path)) ||
              (path.startsWith('/etc/') && grader.restsOn(grade.item, `file:${path}`)),
          );
          return own.length > 0 ? `${exercise.name} changes ${someOf(own, 3)}` : [];
        });
        const why = culprits.length > 0 ? someOf(culprits, 3) : 'a job, a restart or an upgrade undoes it';
        return { ...grade, unmet: [`it does not last, since ${why}`, ...grade.unmet] };
      });
  }
}
