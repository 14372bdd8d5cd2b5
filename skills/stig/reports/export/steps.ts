/** Turns a plan's typed steps into actions that change a host only where it differs. */
import type { Attempt } from '../../../../appliance/sdk.js';
import { STEP_SCRIPTS } from '../../fix/steps/scripts.js';
import { type FileStep, type Step, type StepOf, editsFile } from '../../subsystems/steps.js';
import { beforeEnabling, triggered } from '../../subsystems/index.js';
import { sysctlEdits } from '../../subsystems/sysctl/edit.js';
import type { Action, FollowUp } from './change-set.js';
import type { History } from './history.js';
import { holds, lineActions } from './lines.js';

/** Its message says why the change cannot be carried to another host. */
export class NotPortable extends Error {}

export interface Source {
  name: string;
  attempt: Attempt;
  history: History;
  /** The exit code of the last step, where it was proven. */
  code: number;
}

export class Translation {
  readonly actions: Action[] = [];
  readonly followUps: FollowUp[] = [];
  /** Applying it a second time would change something. */
  once = false;
  private readonly edits = new Map<Step, Action[]>();

  constructor(
    plan: Step[],
    private readonly source: Source,
  ) {
    const steps = plan.flatMap((step): Step[] => (step.step === 'sysctl' ? [...this.sysctlFiles(step), step] : [step]));
    const onFiles = steps.filter(editsFile);
    for (const path of new Set(onFiles.map((step) => step.path))) {
      this.file(
        path,
        onFiles.filter((step) => step.path === path),
      );
    }
    for (const step of steps) this.actions.push(...this.actionsFor(step, step === steps.at(-1)));
    if (this.followUps.length > 0) this.actions.push({ do: 'settle' });
  }

  private actionsFor(step: Step, last: boolean): Action[] {
    if (editsFile(step)) return this.edits.get(step) ?? [];
    switch (step.step) {
      case 'permissions':
        return this.permissions(step);
      case 'package':
        return [{ do: 'package', name: step.name, state: step.state }];
      case 'service':
        return this.service(step);
      case 'sysctl': {
        const action: Action = { do: 'run', script: STEP_SCRIPTS.sysctl, args: [step.key, step.value] };
        this.followUps.push({ name: `Set ${step.key} in the running kernel`, action });
        return [];
      }
      case 'shell': {
        const settle: Action[] = this.followUps.length > 0 ? [{ do: 'settle' }] : [];
        return [...settle, this.script(step.script, last ? this.source.code : 0)];
      }
    }
  }

  private script(text: string, accepted = 0): Action {
    return { do: 'script', name: this.source.name, script: text, interpreter: ['bash', '-e'], accepted };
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
    const ways = lineActions(steps, created ? '' : history.text(delta?.before));
    if (!ways) return this.swap(path, steps);

    const final = history.final(attempt, path);
    const folders = history
      .deltas(attempt)
      .filter((one) => !one.before && one.after?.type === 'd' && path.startsWith(`${one.path}/`))
      .map((one): Action => ({ do: 'folder', path: one.path, mode: history.final(attempt, one.path)?.mode ?? '755' }));
    // The mode that it ended with, so that a later change of mode is not undone and made again each time.
    const withMode = (action: Action): Action =>
      final && (action.do === 'file' || (action.do === 'line' && created)) ? { ...action, mode: final.mode } : action;
    steps.forEach((step, at) =>
      this.edits.set(step, [...(at === 0 ? folders : []), ...(ways[at] ?? []).map(withMode)]),
    );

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
    this.actions.push({ do: 'expect', path, digests: [...new Set([over, ...since])] });
    this.edits.set(last, [{ do: 'file', path, content, mode: delta.after.mode, over }]);
    this.once = true;
    this.regenerate(path);
  }

  private regenerate(path: string): void {
    for (const { name, script } of triggered('regenerate', [`file:${path}`])) {
      this.followUps.push({ name: `Regenerate the ${name} files`, action: { do: 'run', script, args: [] } });
    }
  }

  private permissions({ paths, mode, owner, group }: StepOf<'permissions'>): Action[] {
    const { attempt, history } = this.source;
    const later = paths.flatMap((path) => history.later(attempt, path));
    this.once ||= later.some(
      ({ before, after }) =>
        (mode !== undefined && before?.mode !== after?.mode) || ((owner ?? group) && before?.owner !== after?.owner),
    );
    // A change of owner clears the set-user-ID bit, and only a mode that names it brings it back.
    const special = paths.flatMap((path) => {
      const kept = history.delta(attempt, path)?.after?.mode ?? '';
      return parseInt(kept, 8) & 0o6000 ? [{ path, mode: kept }] : [];
    });
    const plain = paths.filter((path) => !special.some((one) => one.path === path));
    const groups = [{ paths: plain, mode }, ...special.map((one) => ({ paths: [one.path], mode: one.mode }))];
    return groups.filter((one) => one.paths.length > 0).map((one) => ({ do: 'permissions', ...one, owner, group }));
  }

  private service({ name, state }: StepOf<'service'>): Action[] {
    const unit = name.replace(/\.service$/, '');
    if (state === 'restarted') {
      // RHEL's auditd refuses a restart through systemctl.
      const action: Action =
        unit === 'auditd'
          ? { do: 'run', script: STEP_SCRIPTS.service, args: [name, state] }
          : { do: 'service', name, state };
      this.followUps.push({ name: `Restart ${unit}`, action });
      return [];
    }
    const first = state === 'enabled' ? beforeEnabling(name) : undefined;
    return [...(first ? [this.script(first)] : []), { do: 'service', name, state }];
  }
}
