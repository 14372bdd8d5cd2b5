/** The ways to harden the guest. Each is judged afterwards by the same scan, probes, trials and guards. */
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  type DecidedSet,
  type Parts,
  type Run,
  type RunOptions,
  type Target,
  Refusal,
  Script,
  checkpointPrefix,
  collect,
  countBy,
  openModel,
  openTarget,
  run,
  runOf,
  showProgress,
  withParts,
} from '../../../appliance/sdk.js';
import { withVerdict } from './figures.js';
import type { Arm } from './results.js';
import { type Rig, asDisposable, resultsIn, timed } from './rig.js';

export async function runToTheEnd(parts: Parts, options: RunOptions, signal: AbortSignal): Promise<Run> {
  const endProgress = showProgress(parts.journal, process.stderr);
  const { outcome, reason } = await run(parts, { ...options, by: 'bench' }, signal).finally(endProgress);
  if (outcome === 'complete') return runOf(parts.journal.state);
  throw new Refusal(`The measured run ended early: ${reason}.`, 'Give the command again to resume.');
}

/** All that `stigwright run` does, from reading the content on. With a change set, all that `apply --reboot` does. */
function oneRun(target: Target, withModel: boolean, signal: AbortSignal, set?: DecidedSet): Promise<Run> {
  const work = (parts: Parts): Promise<Run> => {
    if (withModel) parts.model = openModel(target.config.model, dirname(target.config.file));
    if (set) parts.script = new Script(set, 'none');
    const applying = set && { changeSet: { id: set.id, from: 'bench' }, reboot: true, irreversible: true };
    return runToTheEnd(parts, { ...applying, noModel: !withModel }, signal).finally(() => parts.model?.close());
  };
  return withParts(target, {}, work, set && 'in service');
}

export function withState({ config, settings, located }: Target, state: string): Promise<Target> {
  const tables = { ...settings.tables, stig: asDisposable(settings.tables.stig) };
  return openTarget({ ...config, state }, { ...settings, tables }, located);
}

/** The run that was measured in `state` stands for a rehearsal, which is the same run on a clone. */
export async function changeSetIn(configured: Target, state: string): Promise<DecidedSet> {
  const target = await withState(configured, state);
  if ((await target.readState()).run?.outcome !== 'complete')
    throw new Refusal(`${state} holds no finished run to apply.`, 'Measure `--arm stigwright` first.');
  return withParts(target, {}, ({ journal, workspace }) =>
    Promise.resolve({ ...collect(1, journal.state, workspace.queue), decisions: new Map(), held: new Set<string>() }),
  );
}

export async function discardSnapshots(target: Target, { parts }: Rig): Promise<void> {
  const { checkpoint } = parts.workspace;
  const signal = new AbortController().signal;
  const prefix = checkpointPrefix(await target.readState());
  for (const name of await checkpoint.list(signal)) if (name.startsWith(prefix)) await checkpoint.drop(name, signal);
}

/** With a journal and a memory of its own in `state`, which stay there for `report`. `again` adds a second run. */
export async function stigwrightArm(
  rig: Rig,
  configured: Target,
  state: string,
  { withModel, again, set }: { withModel: boolean; again: boolean; set?: DecidedSet },
): Promise<Arm> {
  const { config } = configured;
  const target = await withState(configured, state);
  await discardSnapshots(target, rig);
  rmSync(state, { recursive: true, force: true });
  try {
    // A session of ours would count against the limit on logins that a fix may set.
    rig.parts.guest.disconnect();
    const [{ spent, tokens, results = [] }, ms] = await timed(() => oneRun(target, withModel, rig.signal, set));
    const { attempts: made } = await target.readState();
    const fixed = results.filter((item) => item.state === 'FIXED');
    const onlyFiles = [...made.values()].filter(
      ({ reverted, applied }) =>
        reverted && applied?.resources.length && applied.resources.every((one) => one.startsWith('file:')),
    );
    const second = again ? await timed(() => oneRun(target, withModel, rig.signal)) : undefined;
    return await rig.locked(async () => ({
      ms,
      phases: spent,
      claimed: fixed.map(({ name }) => name),
      after: await rig.assess(),
      unhealthy: await rig.unhealthy(),
      attempts: made.size,
      origins: countBy(fixed, 'origin'),
      fileReverts: countBy(onlyFiles, 'reverted'),
      tokens,
      model: withModel ? (config.model.name ?? config.model.file ?? 'the default model') : undefined,
      again: second && { ms: second[1], modelCalls: second[0].tokens.calls },
    }));
  } finally {
    await discardSnapshots(target, rig);
  }
}

const MOST_ROUNDS = 4;

/**
 * At least two rounds, since the first installs what makes other rules apply, and a reboot after each. There is
 * another while a rule with a fix fails that the last round did not try.
 */
export async function oscapArm(rig: Rig): Promise<Arm> {
  const { scanner, workspace, content } = rig.parts;
  const phases = { remediate: 0, restart: 0 };
  let atFirst: string[] | undefined;
  for (let round = 1; ; round++) {
    const [scan, remediateMs] = await timed(() => scanner.full(rig.signal, ['--remediate']));
    const { verdicts } = resultsIn(scan);
    // The scanner calls a rule that it remediated `fixed`, so these are the ones that needed nothing.
    atFirst ??= content.rules.filter(({ id }) => verdicts.get(id) === 'pass').map(({ shortId }) => shortId);
    const [boot, restartMs] = await timed(async () => workspace.evaluator.restart?.(rig.signal));
    if (boot?.status !== 'ok') {
      throw new Refusal(
        `After round ${round} of oscap --remediate: ${boot?.detail}`,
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
      unhealthy: await rig.unhealthy(),
    };
  }
}
