/** The two tools at work. Each is judged afterwards by the same scan, probes, trials and guards. */
import { dirname, join } from 'node:path';
import { collect } from '../appliance/changes/collect.js';
import { withParts } from '../appliance/cli/parts.js';
import { showProgress } from '../appliance/cli/progress.js';
import { type Target, openTarget } from '../appliance/cli/target.js';
import { Refusal } from '../appliance/errors.js';
import type { DecidedSet } from '../appliance/journal/change-set.js';
import type { RunOptions } from '../appliance/journal/events.js';
import { type Run, runOf } from '../appliance/journal/state.js';
import type { Parts } from '../appliance/loop/parts.js';
import { Script } from '../appliance/loop/rehearsed.js';
import { run } from '../appliance/loop/run.js';
import type { Model } from '../appliance/model/model.js';
import { openModel } from '../appliance/model/open.js';
import type { Opening } from '../appliance/skill.js';
import { countBy } from '../appliance/support/words.js';
import type { Guest } from '../skills/stig/host/ssh/types.js';
import { Scanner } from '../skills/stig/scap/scan/scanner.js';
import { type Turn, equip, teach } from './arms.js';
import { withVerdict } from './figures.js';
import { remembering, seededBy } from './replies.js';
import type { Result } from './results.js';
import { type Rig, asDisposable, resultsIn, timed } from './rig.js';

/** A tool's own account of its work. It has `after` where the last scan is a part of that work. */
export type Work = Omit<Result, 'outcomes' | 'unhealthy' | 'after'> & Partial<Pick<Result, 'after'>>;

export interface Job {
  turn: Turn;
  /** Its state folder is the turn's own, and stays there for `report`. */
  target: Target;
  flags: Opening['flags'];
  out: string;
  changeSet?: DecidedSet;
  /** Whether to time a second run, on the guest that the first hardened. */
  again: boolean;
}

export function withState({ config, settings, located }: Target, state: string): Promise<Target> {
  const tables = { ...settings.tables, stig: asDisposable(settings.tables.stig) };
  return openTarget({ ...config, state }, { ...settings, tables }, located);
}

/** The measured run stands for a rehearsal, which is the same run on a clone. */
export async function changeSetOf(measured: Target, flags: Opening['flags']): Promise<DecidedSet> {
  if ((await measured.readState()).run?.outcome !== 'complete')
    throw new Refusal(`${measured.config.state} holds no finished run to apply.`, 'Measure `--arm stigwright` first.');
  return withParts(measured, flags, ({ journal, workspace }) =>
    Promise.resolve({ ...collect(1, journal.state, workspace.queue), decisions: new Map(), held: new Set<string>() }),
  );
}

function modelFor({ turn: { arm, seed }, target: { config }, out }: Job): Model | undefined {
  if (!arm.model) return undefined;
  const model = openModel(config.model, dirname(config.file));
  return seed === 0 ? model : seededBy(seed, remembering(model, join(out, 'replies')));
}

/** All that `stigwright run` does, from reading the content on. With a change set, all that `apply --reboot` does. */
function oneRun(job: Job, signal: AbortSignal): Promise<Run> {
  const { turn, target, flags, out, changeSet } = job;
  const options: RunOptions = {
    by: 'bench',
    noModel: !turn.arm.model,
    noMemory: turn.arm.noMemory,
    changeSet: changeSet && { id: changeSet.id, from: 'bench' },
    // Without these, an `apply` or a guest that has no snapshots would wait for a person.
    reboot: true,
    irreversible: true,
  };
  async function work(parts: Parts): Promise<Run> {
    equip(parts, turn.arm);
    for (const teacher of turn.teachers ?? []) teach(parts.memory, join(out, teacher, 'memory.db'));
    if (changeSet) parts.script = new Script(changeSet, 'none');
    parts.model = modelFor(job);
    const endProgress = showProgress(parts.journal, process.stderr);
    const { outcome, reason } = await run(parts, options, signal)
      .finally(endProgress)
      .finally(() => parts.model?.close());
    if (outcome === 'complete') return runOf(parts.journal.state);
    throw new Refusal(`The measured run ended early: ${reason}.`, 'Give the command again to resume.');
  }
  return withParts(target, flags, work, changeSet && 'in service');
}

export async function byStigwright({ parts, signal }: Rig, job: Job): Promise<Work> {
  // A session of ours would count against the limit on logins that a fix may set.
  parts.guest.disconnect();
  const [{ spent, tokens }, ms] = await timed(() => oneRun(job, signal));
  const { attempts, items } = await job.target.readState();
  const fixed = [...items.values()].filter(({ state }) => state === 'FIXED');
  const onlyFiles = [...attempts.values()].filter(
    ({ reverted, applied }) =>
      reverted && applied?.resources.length && applied.resources.every((one) => one.startsWith('file:')),
  );
  const work: Work = {
    ms,
    phases: spent,
    claimed: fixed.map(({ item }) => item.name),
    attempts: attempts.size,
    origins: countBy(fixed, 'origin'),
    fileReverts: countBy(onlyFiles, 'reverted'),
    tokens,
    model: job.turn.modelName,
  };
  if (!job.again) return work;
  const [second, againMs] = await timed(() => oneRun(job, signal));
  return { ...work, again: { ms: againMs, modelCalls: second.tokens.calls } };
}

/** The product's scanner, on a guest that adds `--remediate` to the arguments of each scan. */
function remediating({ parts: { guest, content, config } }: Rig): Scanner {
  const run: Guest['run'] = (command, signal) =>
    guest.run({ ...command, args: [...(command.args ?? []), '--remediate'] }, signal);
  return new Scanner({ run }, content, config.scan_seconds);
}

const MOST_ROUNDS = 4;

/**
 * At least two rounds, since the first installs what makes other rules apply, and a reboot after each. There is
 * another while a rule with a fix fails that the last round did not try.
 */
export async function byOscap(rig: Rig): Promise<Work> {
  const { content } = rig.parts;
  const scanner = remediating(rig);
  const phases = { remediate: 0, restart: 0 };
  let atFirst: string[] | undefined;
  for (let round = 1; ; round++) {
    const [scan, remediateMs] = await timed(() => scanner.full(rig.signal));
    const { verdicts } = resultsIn(scan);
    // The scanner calls a rule that it remediated `fixed`, so these are the ones that needed nothing.
    atFirst ??= content.rules.filter(({ id }) => verdicts.get(id) === 'pass').map(({ shortId }) => shortId);
    const [boot, restartMs] = await timed(() => rig.restart());
    if (boot.status !== 'ok') {
      throw new Refusal(
        `After round ${round} of oscap --remediate: ${boot.detail}`,
        'Leave the rule that does this out of the profile, with a tailoring, and give --out a new folder.',
      );
    }
    phases.remediate += remediateMs;
    phases.restart += restartMs;
    if (round === 1) continue;
    const after = await rig.assess();
    const untried = content.rules.some(
      ({ id, shortId, fix }) =>
        fix && after.verdicts[shortId] === 'fail' && /^(?:pass|notapplicable)$/.test(verdicts.get(id) ?? ''),
    );
    if (untried && round < MOST_ROUNDS) continue;
    return {
      ms: phases.remediate + phases.restart + after.ms,
      phases: { ...phases, survey: after.ms },
      claimed: withVerdict(after, 'pass').filter((rule) => !atFirst?.includes(rule)),
      after,
    };
  }
}
