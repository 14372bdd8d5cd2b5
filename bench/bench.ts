/** `stigwright bench`: plays each arm on each case, where the results file does not have it yet, and reports. */
import { writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Host } from '../appliance/cli/host.js';
import { note, report } from '../appliance/cli/output.js';
import { stopSignal } from '../appliance/cli/parts.js';
import type { Target } from '../appliance/cli/target.js';
import { Refusal } from '../appliance/errors.js';
import { resumable } from '../appliance/journal/state.js';
import { checkModelFile, openModel } from '../appliance/model/open.js';
import { sha256 } from '../appliance/support/digest.js';
import { count } from '../appliance/support/text.js';
import { testsOf } from '../skills/stig/fix/rules/catalogue.js';
import { labKindOf } from '../skills/stig/lab/guest.js';
import { KINDS } from '../skills/stig/lab/kinds.js';
import { subjectOf } from '../skills/stig/subsystems/evidence.js';
import { LADDER, TOOLS, type Turn, nameOf, turnsOf } from './arms.js';
import { type Case, WHOLE_PROFILE, casesOf } from './cases.js';
import { chartOf } from './chart.js';
import type { BenchOptions } from './command.js';
import { type Played, figuresOf } from './figures.js';
import { ResultsFile } from './results.js';
import { containerOf } from './rewind.js';
import { Rig } from './rig.js';
import { LIBRARY, readScenarios } from './scenarios/scenario.js';
import { type Setting, Stage } from './stage.js';
import { summaryOf, tableOf } from './table.js';

/** What the flags ask for. */
interface Plan {
  cases: Case[];
  /** The cases whose lessons the test set is given. */
  tuning: Case[];
  turns: Turn[];
  /** Whether to time the grading of single rules. */
  grading: boolean;
}

/** Undefined for a guest that is not the lab's. */
async function kindOf(rig: Rig): Promise<string | undefined> {
  const { machine } = rig.parts;
  return machine ? labKindOf(await machine.definition(rig.signal)) : containerOf(rig)?.kind;
}

export async function refuseUnfit(target: Target, rig: Rig, options: BenchOptions): Promise<void> {
  const { vm } = rig.parts.config;
  if (!vm && !containerOf(rig))
    throw new Refusal('The benchmark needs snapshots.', 'Use the lab, or add [stig.vm] to the config.');
  if (vm && !options.disposable && !(await kindOf(rig))) {
    throw new Refusal(
      `${vm.domain} is not a lab guest. The benchmark runs oscap --remediate on it with no guard, and rewinds it again and again, its data too.`,
      'Use the lab, or a clone of the VM with --disposable.',
    );
  }
  if (resumable((await target.readState()).run)) {
    throw new Refusal(
      'The target has a run that is not over.',
      'Finish it with `run`, or give it up with `lab reset`.',
    );
  }
}

/** The rules whose check or fix names something that this kind of lab guest only has a stand-in for. */
async function onStandIns(rig: Rig): Promise<string[]> {
  const pattern = KINDS[(await kindOf(rig)) ?? '']?.standIns;
  return rig.parts.content.rules
    .filter(({ checks, fix }) => pattern?.test(`${subjectOf(testsOf(checks))}\n${fix?.script}`))
    .map(({ shortId }) => shortId);
}

async function nameOfModel({ config }: Target, signal: AbortSignal): Promise<string> {
  await checkModelFile(config.model, dirname(config.file));
  const model = openModel(config.model, dirname(config.file));
  return (await model.info(signal).finally(() => model.close())).name;
}

async function planOf(target: Target, { parts, signal }: Rig, options: BenchOptions): Promise<Plan> {
  const { scenarios, set, arm, arms: chosen, withModel } = options;
  const [arms, seeds] = scenarios
    ? [
        LADDER.filter(({ id }) => chosen?.includes(id) ?? true),
        Array.from({ length: options.seeds ?? 3 }, (_, at) => at + 1),
      ]
    : [TOOLS.filter(({ id }) => id === (arm ?? id)), withModel ? [0] : []];
  const asksModel = seeds.length > 0 && arms.some(({ model }) => model);
  const turns = turnsOf(arms, seeds, asksModel ? await nameOfModel(target, signal) : undefined);
  if (!scenarios) return { cases: [WHOLE_PROFILE], tuning: [], turns, grading: !arm || arm === 'grading' };
  if (turns.length === 0) throw new Refusal('These arms need the model, and --seeds is 0.', 'Give --seeds 1 or more.');

  const known = readScenarios(scenarios === true ? LIBRARY : resolve(scenarios));
  const { facts } = await parts.workspace.connect({ writes: false }, signal);
  const all = casesOf(known, facts['package manager'] === 'apt' ? 'debian' : 'rhel', parts.content, set);
  const cases = all.filter((one) => one.set === (set ?? one.set));
  return { cases, tuning: all.filter((one) => one.set === 'tuning'), turns, grading: false };
}

function resultsFileFor({ parts: { config, content } }: Rig, { out, scenarios, arm }: BenchOptions): ResultsFile {
  const setup = {
    domain: config.vm?.domain ?? `${config.ssh.host}:${config.ssh.port}`,
    content: content.digest,
    profile: content.profile.id,
    tailoring: content.tailoring ? sha256(content.tailoring) : 'none',
  };
  return new ResultsFile(join(out, scenarios ? 'scenarios.json' : 'bench.json'), setup, arm ? ['domain'] : []);
}

const keyOf = ({ name }: Case, turn: Turn): string => `${name}/${nameOf(turn)}`;

/** An arm with lessons plays only the test set, and only once the tuning set has taught it with this seed and model. */
function turnsFor(subject: Case, { turns, tuning }: Plan, file: ResultsFile): Turn[] {
  const { results } = file.read();
  return turns.flatMap((turn) => {
    const { taughtBy } = turn.arm;
    if (!taughtBy) return turn;
    if (subject.set !== 'test') return [];
    const teachers = tuning.map((one) => keyOf(one, { ...turn, arm: taughtBy })).filter((key) => key in results);
    if (teachers.length > 0) return { ...turn, teachers };
    note(
      `Seed ${turn.seed} is not played with lessons: first play the tuning set with reflection, into the same --out.`,
    );
    return [];
  });
}

async function measure(subject: Case, plan: Plan, file: ResultsFile, setting: Setting): Promise<Played[]> {
  const { name, set, scenarios } = subject;
  const title = scenarios.length > 0 ? count(scenarios.length, 'scenario') : 'The whole profile';
  const turns = turnsFor(subject, plan, file);
  const known = file.read();
  const due = turns.filter((turn) => !known.results[keyOf(subject, turn)]);
  const gradingIsDue = plan.grading && !known.gradings[name];
  if (due.length < turns.length) note(`== ${title}: ${count(turns.length - due.length, 'arm')} already measured`);
  if (due.length > 0 || gradingIsDue) {
    await Stage.with(subject, setting, async (stage) => {
      note(`== ${title}: the guest before any arm`);
      const start = await stage.survey(known.starts[name]);
      file.add('starts', name, start);
      for (const turn of due) {
        note(`== ${title}: ${turn.arm.name}${turn.seed > 0 ? `, seed ${turn.seed}` : ''}`);
        const result = await stage.play(turn);
        file.add('results', keyOf(subject, turn), result);
        note(`== ${summaryOf(result)}`);
      }
      if (!gradingIsDue) return;
      note(`== ${title}: each rule from its slice`);
      file.add('gradings', name, await stage.timeGrading(start));
    });
  }

  const { starts, gradings, results } = file.read();
  const start = starts[name];
  // With --arm, other commands have measured the other tools.
  const shown = set === 'profile' ? turnsOf(TOOLS, [0], turns.at(-1)?.modelName) : turns;
  const played = TOOLS.concat(LADDER).flatMap((arm) =>
    shown.flatMap((turn) => {
      const result = results[keyOf(subject, turn)];
      return result && turn.arm === arm ? { turn, result } : [];
    }),
  );
  return start ? [{ set, start, grading: gradings[name], turns: played }] : [];
}

export async function bench(host: Host, options: BenchOptions): Promise<void> {
  const { out } = options;
  const target = await host.target({ skill: 'stig' });
  const rig = await Rig.open(target, out, stopSignal());
  try {
    await refuseUnfit(target, rig, options);
    const file = resultsFileFor(rig, options);
    const plan = await planOf(target, rig, options);
    rig.parts.guest.disconnect();
    const setting = { target, out, signal: rig.signal, again: !options.scenarios && !options.arm };
    const played: Played[] = [];
    for (const subject of plan.cases) played.push(...(await measure(subject, plan, file, setting)));

    const figures = figuresOf(played, await onStandIns(rig));
    file.finish(figures);
    if (!options.scenarios) writeFileSync(join(out, 'bench.svg'), chartOf(figures));
    report(options, { version: 1, setup: file.setup, ...figures }, tableOf);
    note(`The results are in ${file.path}, and each run's journal is in a folder beside it.`);
  } finally {
    await rig.parts.workspace.close();
  }
}
