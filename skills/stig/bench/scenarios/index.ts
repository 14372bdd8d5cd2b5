/** `bench --scenarios`: what each rung of the ladder adds, on a guest that is not as the content expects. */
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Host, type Parts, Memory, Refusal, count, note, report, sha256 } from '../../../../appliance/sdk.js';
import { refuseUnfit } from '../bench.js';
import type { BenchOptions } from '../command.js';
import { type Sitting, withSitting } from '../model/sitting.js';
import { ARMS, type Arm, REFLECTION, type Turn, seededBy, turnBefore, turnsOf } from './arms.js';
import { Pack, memoryIn } from './pack.js';
import { LIBRARY, SETS, type Scenario, type Staged, packsOf, readScenarios, stage } from './scenario.js';
import { type Played, type Results, rowsOf, summaryOf, tableOf } from './table.js';

interface Bench extends Sitting {
  /** Absent where no arm uses the model. */
  modelName?: string;
  arms: Arm[];
  seeds: number[];
  /** The folders of the tuning set's packs, whose lessons the test set is given. */
  tuning: string[];
}

/** The memories of the tuning packs that have been played with reflection, with this seed and model. */
function teachersOf({ ledger, tuning }: Bench, turn: Turn): string[] {
  const taught = { ...turn, arm: REFLECTION };
  const played = tuning.filter((folder) => ledger.shelf('played').get(keyOf(folder, taught)));
  return played.map((folder) => memoryIn(folder, taught));
}

function teach({ memory }: Parts, teachers: string[]): void {
  for (const file of teachers) {
    const taught = new Memory(file);
    memory.adopt(taught.lessons());
    taught.close();
  }
}

function keyOf(folder: string, { arm, seed, modelName }: Turn, teachers: string[] = []): unknown[] {
  return arm.model ? [folder, arm.name, seed, modelName, ...teachers] : [folder, arm.name];
}

async function playPack(bench: Bench, folder: string, scenarios: Staged[]): Promise<[Played[], [string, string][]]> {
  const { ledger, modelName } = bench;
  const [done, unfit] = [ledger.shelf<Played>('played'), ledger.shelf<[string, string][]>('unfit')];
  const arms = bench.arms.filter(({ taught }) => !taught || scenarios[0]?.set === 'test');
  const turns = turnsOf(arms, bench.seeds, modelName).flatMap((turn) => {
    const teachers = turn.arm.taught ? teachersOf(bench, turn) : [];
    if (!turn.arm.taught || teachers.length > 0) return { ...turn, teachers, key: keyOf(folder, turn, teachers) };
    note(
      `Seed ${turn.seed} is not played with lessons: first play the tuning set with reflection, into the same --out.`,
    );
    return [];
  });
  const due = turns.filter(({ key }) => !done.get(key));
  const work = async (pack: Pack): Promise<void> => {
    const play = async (turn: Turn, teachers: string[] = []): Promise<void> => {
      const { arm, seed } = turn;
      const before = turnBefore(turn);
      if (before && !(await pack.isKept(before))) await play(before);
      note(`== ${count(scenarios.length, 'scenario')}: ${arm.name}${arm.model ? `, seed ${seed}` : ''}`);
      const model = arm.model ? seededBy(seed, bench.model) : undefined;
      const played = await pack.play(turn, model, (parts) => teach(parts, teachers));
      note(`== ${summaryOf(done.put(keyOf(folder, turn, teachers), played))}`);
    };
    unfit.put(folder, [...pack.unfit]);
    for (const turn of due) await play(turn, turn.teachers);
  };
  if (due.length > 0) await Pack.on({ outer: bench.rig, target: bench.target, folder }, scenarios, work);
  return [turns.flatMap(({ key }) => done.get(key) ?? []), unfit.get(folder) ?? []];
}

async function measure(bench: Bench, options: BenchOptions): Promise<void> {
  const { rig } = bench;
  const { content, workspace } = rig.parts;
  const library = options.scenarios === true ? LIBRARY : resolve(options.scenarios ?? '');
  const known = readScenarios(library);
  const wanted = ({ set }: Scenario): boolean => set === (options.set ?? set);
  await refuseUnfit(bench.target, rig, options);
  const { facts } = await workspace.connect({ writes: false }, rig.signal);
  const platform = facts['package manager'] === 'apt' ? 'debian' : 'rhel';
  const staged = stage(
    known,
    platform,
    content.rules.map(({ shortId }) => shortId),
  );
  if (!staged.some(wanted)) {
    throw new Refusal(`No scenario in ${library} fits this guest and profile.`, 'Check the rules that they name.');
  }
  const skipped = known
    .filter((one) => wanted(one) && !staged.some(({ name }) => name === one.name))
    .map(({ name }) => name);
  if (skipped.length > 0) note(`These are for another system or profile: ${skipped.join(', ')}.`);
  const system = facts.system ?? '';
  const results: Results = { version: 1, system, model: bench.modelName, rows: [], unfit: {}, played: [] };
  for (const set of SETS) {
    const all: Played[] = [];
    for (const scenarios of packsOf(staged.filter((scenario) => scenario.set === set))) {
      const digest = sha256(JSON.stringify([content.digest, scenarios])).slice(0, 8);
      const folder = join(options.out, `${set}-${digest}`);
      if (set === 'tuning') bench.tuning.push(folder);
      if (!scenarios.some(wanted)) continue;
      const [played, unfit] = await playPack(bench, folder, scenarios);
      all.push(...played);
      Object.assign(results.unfit, Object.fromEntries(unfit));
    }
    results.rows.push(...rowsOf(set, all));
    results.played.push(...all.map((one) => ({ set, ...one })));
  }
  const file = join(options.out, 'scenarios.json');
  writeFileSync(file, `${JSON.stringify(results, null, 2)}\n`);
  report(options, results, tableOf);
  note(`Each scenario's outcome is in ${file}, and each run's journal is in a folder beside it.`);
}

export function benchScenarios(host: Host, options: BenchOptions): Promise<void> {
  const seeds = Array.from({ length: options.seeds ?? 3 }, (_, at) => at + 1);
  const arms = ARMS.filter(({ id }) => options.arms?.includes(id) ?? true);
  const asksModel = seeds.length > 0 && arms.some(({ model }) => model);
  return withSitting(host, { out: options.out, ledgerFile: 'scenarios.db', asksModel }, async (sitting) => {
    const modelName = asksModel ? (await sitting.model.info(sitting.rig.signal)).name : undefined;
    await measure({ ...sitting, modelName, arms, seeds, tuning: [] }, options);
  });
}
