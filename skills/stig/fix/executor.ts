import { type Applied, type Executor, type Json, type Obstacle, type Task, Outage } from '../../../appliance/sdk.js';
import type { Catalogue } from './rules/catalogue.js';
import type { Inventory } from '../undo/inventory.js';
import type { Ending, Tracker } from '../undo/tracker.js';
import type { Decisions } from './rules/decisions.js';
import { isAsRecorded } from './fixes.js';
import { changeBody, readScript } from '../undo/change-body.js';
import { traceOfChange } from '../undo/effects.js';
import { type Viewpoint, viewOf } from '../subsystems/effect.js';
import { everyOf } from '../subsystems/index.js';
import { unaskedRemoval } from '../subsystems/packages/simulate.js';
import { reads } from '../scap/oval/reads.js';
import { applySteps } from './steps/apply.js';
import type { Planner } from './planner.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Repository } from '../subsystems/packages/repository.js';
import { clip, outputOf, script } from '../host/ssh/scripts.js';
import type { Machine, Outcome } from '../host/ssh/types.js';

const RUN_FIX = script(import.meta.url, 'run-fix.sh');
/** Work that reads or rewrites the whole system, and gets this many times the limit. */
const LONG_WORK = {
  pattern: /aideinit|aide\b.*--init|(?:dnf|yum|apt-get)\b.* (?:update|upgrade)\b|dracut|fixfiles|find (?:-\w )?\/ /,
  factor: 12,
};

interface Parts extends Viewpoint {
  machine?: Machine;
  tracker: Tracker;
  inventory: Inventory;
  catalogue: Catalogue;
  decisions: Decisions;
  planner: Planner;
  repository: Repository;
  redactor: Redactor;
  fixSeconds: number;
  /** Told what each rule's latest change did. */
  grader: { applied(item: string, applied: Applied): void };
}

type Ran = Pick<Outcome, 'code' | 'stopped'> & Pick<Applied, 'output' | 'stepsBegun'>;

export class StigExecutor implements Executor {
  constructor(private readonly parts: Parts) {}

  inspect(request: Json, signal: AbortSignal): Promise<string> {
    return this.parts.planner.inspect(request, signal);
  }

  async apply(tasks: Task[], signal: AbortSignal): Promise<Applied[]> {
    const { tracker, catalogue, repository, inventory } = this.parts;
    const barred = new Map<Task | undefined, Obstacle>();
    const run = async (task: Task): Promise<Ending> => {
      const obstacle = await unaskedRemoval(traceOfChange(task.change).calls, viewOf(this.parts, signal), mayGo);
      if (!obstacle) return this.run(task, signal);
      barred.set(task, obstacle);
      return { status: 'error', output: `It was not run. ${obstacle.reason}` };
    };
    const mayGo = (name: string): boolean => catalogue.unwanted(name) || everyOf('replaceable').includes(name);
    const actions = tasks.map((task) => ({ ...task.change, run: () => run(task) }));
    const results = await tracker.perform(actions, signal).catch((error: unknown) => this.explainLoss(error, signal));
    return results.map((applied, at) => {
      this.parts.grader.applied(tasks[at]?.item ?? '', applied);
      if (barred.has(tasks[at])) return { ...applied, obstacle: barred.get(tasks[at]) };
      if (applied.resources.some((resource) => resource.startsWith('package:'))) return applied;
      const tested = catalogue.rule(tasks[at]?.item ?? '').checks.flatMap((check) => reads(check, []).packages);
      const obstacle = repository.obstacleIn(applied.output, tested, inventory);
      return obstacle ? { ...applied, obstacle } : applied;
    });
  }

  /** The hypervisor can tell a guest that has stopped from one that does not answer. */
  private async explainLoss(error: unknown, signal: AbortSignal): Promise<never> {
    if (!(error instanceof Outage) || error.service !== 'ssh') throw error;
    const state = (await this.parts.machine?.state(signal)) ?? 'running';
    throw state === 'running' ? error : new Outage('ssh', `The guest is ${state}; this is no network fault.`);
  }

  private async run(task: Task, signal: AbortSignal): Promise<Ending> {
    const seconds = this.parts.fixSeconds * (LONG_WORK.pattern.test(task.change.text) ? LONG_WORK.factor : 1);
    const { code, stopped, output, stepsBegun } = await this.carryOut(task, seconds, signal);
    const ending = {
      time: `[Stopped after ${seconds} s; fix_seconds sets the limit.]`,
      flood: '[Stopped: it printed far too much.]',
      no: code === 0 ? '' : `[Exit code ${code}.]`,
    }[stopped ?? 'no'];
    return {
      status: stopped ? 'stopped' : code === 0 ? 'ok' : 'error',
      output: `${clip(this.parts.redactor.text(output), 16_000)}\n${ending}`.trim(),
      exitCode: code,
      stepsBegun,
    };
  }

  private async carryOut({ item, change }: Task, seconds: number, signal: AbortSignal): Promise<Ran> {
    const { guest, decisions, catalogue } = this.parts;
    const body = changeBody.parse(change.body);
    if (body.kind === 'steps') {
      return applySteps(body.steps, { guest, site: decisions.siteFor(catalogue.rule(item)), seconds }, signal);
    }
    const input = body.kind === 'script' ? body.script : readScript(body.path);
    if (body.kind === 'file' && !isAsRecorded(input, body)) {
      return { code: 1, output: `${body.path} has changed since this change was recorded, so it was not run.` };
    }
    const args = /^#!(.+)/.exec(input)?.[1]?.trim().split(/\s+/) ?? ['bash'];
    const outcome = await guest.run({ script: RUN_FIX, args, input, seconds }, signal);
    return { ...outcome, output: outputOf(outcome) };
  }
}
