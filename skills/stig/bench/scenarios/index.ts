/** `bench --scenarios`: what each rung of the ladder adds, on a guest that is not as the content expects. */
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Host, type Parts, Memory, Refusal, count, note, report, sha256 } from '../../../../appliance/sdk.js';
import { refuseUnfit } from '../bench.js';
import type { BenchOptions } from '../command.js';
import { type Sitting, withSitting } from '../model/sitting.js';
import { ARMS, CONTENT, DERIVATION, REFLECTION, seededBy } from './arms.js';
import { Pack } from './pack.js';
import { LIBRARY, SETS, type Staged, packsOf, readScenarios, stage } from './scenario.js';
import { type Played, type Results, rowsOf, tableOf } from './table.js';

interface Bench extends Sitting {
  /** Absent where no arm uses the model. */
  modelName?: string;
  seeds: number[];
  /** The folders of the tuning set's packs, whose lessons the test set is given. */
  teachers: string[];
}

function teach({ memory }: Parts, teachers: string[], seed: number): void {
  for (const folder of teachers) {
    const taught = new Memory(Pack.memoryIn(folder, REFLECTION, seed));
    memory.adopt(taught.lessons());
    taught.close();
  }
}

async function playPack(bench: Bench, folder: string, scenarios: Staged[]): Promise<[Played[], [string, string][]]> {
  const { ledger, seeds, teachers, modelName } = bench;
  const [done, unfit] = [ledger.shelf<Played>('played'), ledger.shelf<[string, string][]>('unfit')];
  const arms = ARMS.filter(({ model, taught }) => model && (!taught || scenarios[0]?.set === 'test'));
  const turns = [
    ...[CONTENT, DERIVATION].map((arm) => ({ arm, seed: 0, key: [folder, arm.name] })),
    ...seeds.flatMap((seed) => arms.map((arm) => ({ arm, seed, key: [folder, arm.name, seed, modelName] }))),
  ];
  const due = turns.filter(({ key }) => !done.get(key));
  // The others go on from the guest that derivation leaves, so an interrupted pack has that played again.
  const again = turns.filter((turn) => due.includes(turn) || (turn.arm === DERIVATION && due.length > 0));
  const work = async (pack: Pack): Promise<void> => {
    unfit.put(folder, [...pack.unfit]);
    for (const { arm, seed, key } of again) {
      note(`== ${count(scenarios.length, 'scenario')}: ${arm.name}${arm.model ? `, seed ${seed}` : ''}`);
      const model = arm.model ? seededBy(seed, bench.model) : undefined;
      done.put(
        key,
        await pack.play(arm, seed, model, arm.taught ? (parts) => teach(parts, teachers, seed) : undefined),
      );
    }
  };
  if (due.length > 0) await Pack.on({ outer: bench.rig, target: bench.target, folder }, scenarios, work);
  return [turns.flatMap(({ key }) => done.get(key) ?? []), unfit.get(folder) ?? []];
}

async function measure(bench: Bench, options: BenchOptions): Promise<void> {
  const { rig } = bench;
  const { content, workspace } = rig.parts;
  const library = options.scenarios === true ? LIBRARY : resolve(options.scenarios ?? '');
  const known = readScenarios(library).filter(({ set }) => set === (options.set ?? set));
  await refuseUnfit(bench.target, rig, options);
  const { facts } = await workspace.connect({ writes: false }, rig.signal);
  const platform = facts['package manager'] === 'apt' ? 'debian' : 'rhel';
  const staged = stage(
    known,
    platform,
    content.rules.map(({ shortId }) => shortId),
  );
  if (staged.length === 0) {
    throw new Refusal(`No scenario in ${library} fits this guest and profile.`, 'Check the rules that they name.');
  }
  const skipped = known.filter(({ name }) => !staged.some((one) => one.name === name)).map(({ name }) => name);
  if (skipped.length > 0) note(`These are for another system or profile: ${skipped.join(', ')}.`);
  const system = facts.system ?? '';
  const results: Results = { version: 1, system, model: bench.modelName, rows: [], unfit: {}, played: [] };
  for (const set of SETS) {
    const all: Played[] = [];
    for (const scenarios of packsOf(staged.filter((scenario) => scenario.set === set))) {
      const digest = sha256(JSON.stringify([content.digest, scenarios])).slice(0, 8);
      const folder = join(options.out, `${set}-${digest}`);
      const [played, unfit] = await playPack(bench, folder, scenarios);
      all.push(...played);
      Object.assign(results.unfit, Object.fromEntries(unfit));
      if (set === 'tuning') bench.teachers.push(folder);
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
  const asksModel = seeds.length > 0;
  return withSitting(host, { out: options.out, ledgerFile: 'scenarios.db', asksModel }, async (sitting) => {
    const modelName = asksModel ? (await sitting.model.info(sitting.rig.signal)).name : undefined;
    await measure({ ...sitting, modelName, seeds, teachers: [] }, options);
  });
}
