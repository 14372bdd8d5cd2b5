/** Places a plan's steps, so that they change another host only where it differs. */
import { type Attempt, groupBy } from '../../../../appliance/sdk.js';
import { STEP_SCRIPTS } from '../../fix/steps/scripts.js';
import { type FileStep, type Step, type StepOf, editsFile } from '../../subsystems/steps.js';
import { beforeEnabling, triggered } from '../../subsystems/index.js';
import { sysctlEdits } from '../../subsystems/sysctl/edit.js';
import type { FollowUp, PlacedFileStep, PlacedStep } from './hardening.js';
import type { History } from './history.js';
import { holds, placeLines } from './lines.js';

/** Its message says why the change cannot be carried to another host. */
export class NotPortable extends Error {}

export interface Source {
  name: string;
  attempt: Attempt;
  history: History;
  /** The exit code of the last step, where it was proven. */
  code: number;
}

export class Placement {
  readonly steps: PlacedStep[] = [];
  readonly followUps: FollowUp[] = [];
  /** Applying it a second time would change something. */
  once = false;
  private readonly edits = new Map<Step, PlacedFileStep[]>();

  constructor(
    plan: Step[],
    private readonly source: Source,
  ) {
    const steps = plan.flatMap((step): Step[] => (step.step === 'sysctl' ? [...this.sysctlFiles(step), step] : [step]));
    for (const [path, own] of groupBy(steps.filter(editsFile), (step) => step.path)) this.file(path, own);
    for (const step of steps) this.steps.push(...this.place(step, step === steps.at(-1)));
  }

  private place(step: Step, last: boolean): PlacedStep[] {
    if (editsFile(step)) return this.edits.get(step) ?? [];
    switch (step.step) {
      case 'permissions':
        return this.permissions(step);
      case 'package':
        return [step];
      case 'service':
        return this.service(step);
      case 'sysctl':
        this.followUp(`Set ${step.key} in the running kernel`, STEP_SCRIPTS.sysctl, step.key, step.value);
        return [];
      case 'shell':
        return [this.shell(step.script, last ? this.source.code : 0)];
    }
  }

  private followUp(name: string, script: string, ...args: string[]): void {
    this.followUps.push({ name, script, args });
  }

  private shell(script: string, accepted = 0): PlacedStep {
    const settleFirst = this.followUps.length > 0;
    return { step: 'shell', script, name: this.source.name, interpreter: ['bash', '-e'], accepted, settleFirst };
  }

  private sysctlFiles(step: StepOf<'sysctl'>): FileStep[] {
    const { attempt, history } = this.source;
    const texts = history.deltas(attempt).map(({ path, before }) => [path, history.text(before) ?? ''] as const);
    return sysctlEdits(step, new Map(texts));
  }

  private file(path: string, steps: FileStep[]): void {
    const { attempt, history } = this.source;
    const delta = history.delta(attempt, path);
    const created = delta !== undefined && !delta.before;
    const ways = placeLines(steps, created ? '' : history.text(delta?.before));
    if (!ways) return this.swap(path, steps);

    const final = history.final(attempt, path);
    const folders = history
      .deltas(attempt)
      .filter((one) => !one.before && one.after?.type === 'd' && path.startsWith(`${one.path}/`))
      .map((one) => ({ path: one.path, mode: history.final(attempt, one.path)?.mode ?? '755' }));
    const first = ways.flat().find(({ step }) => step !== 'remove_line');
    const asCreated = (step: PlacedFileStep): PlacedFileStep => ({
      ...step,
      ...(step === first && { folders }),
      // The mode that it ended with, so that a later change of mode is not undone and made again each time.
      ...(final && (created || step.step === 'write_file') && { mode: final.mode }),
    });
    steps.forEach((step, at) => this.edits.set(step, (ways[at] ?? []).map(asCreated)));

    const text = history.text(final);
    const touchedLater = history.later(attempt, path).length > 0;
    this.once ||= text === undefined ? touchedLater : !steps.every((step) => holds(text, step));
    this.regenerate(path);
  }

  /** Gives the host the very file that was proven, and only if it starts from the very same one. */
  private swap(path: string, steps: FileStep[]): void {
    const { attempt, history } = this.source;
    const name = path.slice(path.lastIndexOf('/'));
    // A change is recorded where a link leads.
    const delta = history.delta(attempt, path) ?? history.deltas(attempt).find((one) => one.path.endsWith(name));
    const [last] = steps.slice(-1);
    if (!delta?.after || !last) return;
    const content = history.text(delta.after);
    if (content === undefined) throw new NotPortable(`${path} would have to be copied whole, and it may hold a secret`);
    const over = delta.before?.digest ?? '';
    const since = [delta, ...history.later(attempt, delta.path)].flatMap(({ after }) => after?.digest ?? []);
    const swap = { over, known: [...new Set([over, ...since])] };
    this.edits.set(last, [{ step: 'write_file', path, content, mode: delta.after.mode, swap }]);
    this.once = true;
    this.regenerate(path);
  }

  private regenerate(path: string): void {
    for (const { name, script } of triggered('regenerate', [`file:${path}`])) {
      this.followUp(`Regenerate the ${name} files`, script);
    }
  }

  private permissions(step: StepOf<'permissions'>): PlacedStep[] {
    const { paths, mode, owner, group } = step;
    const { attempt, history } = this.source;
    const later = paths.flatMap((path) => history.later(attempt, path));
    this.once ||= later.some(
      ({ before, after }) =>
        (mode !== undefined && before?.mode !== after?.mode) || ((owner ?? group) && before?.owner !== after?.owner),
    );
    // A change of owner clears the set-user-ID bit, and only a mode that names it brings it back.
    const special = paths.flatMap((path) => {
      const kept = history.delta(attempt, path)?.after?.mode ?? '';
      return parseInt(kept, 8) & 0o6000 ? [{ ...step, paths: [path], mode: kept }] : [];
    });
    const plain = paths.filter((path) => !special.some((one) => one.paths.includes(path)));
    return [...(plain.length > 0 ? [{ ...step, paths: plain }] : []), ...special];
  }

  private service({ name, state }: StepOf<'service'>): PlacedStep[] {
    if (state === 'restarted') {
      this.followUp(`Restart ${name.replace(/\.service$/, '')}`, STEP_SCRIPTS.service, name, state);
      return [];
    }
    const first = state === 'enabled' ? beforeEnabling(name) : undefined;
    return [...(first ? [this.shell(first)] : []), { step: 'service', name, state }];
  }
}
