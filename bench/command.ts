import { type Command, InvalidArgumentError, Option } from 'commander';
import { resolve } from 'node:path';
import { type Reporting, reporting } from '../appliance/cli/flags.js';
import type { Host } from '../appliance/cli/host.js';
import { Refusal } from '../appliance/errors.js';
import { packagePath } from '../appliance/support/assets.js';

/** The arms that `--arms` chooses among, for the scenarios. */
const RUNGS = ['content', 'derivation', 'one-try', 'retries', 'reflection', 'lessons'] as const;
export type ArmId = (typeof RUNGS)[number] | 'oscap' | 'stigwright' | 'with-model' | 'apply';

export interface BenchOptions extends Reporting {
  out: string;
  withModel?: boolean;
  /** A folder of them, or `true` for our own. */
  scenarios?: string | true;
  set?: 'tuning' | 'test';
  seeds?: number;
  arms?: ArmId[];
  disposable?: boolean;
  arm?: 'stigwright' | 'apply' | 'oscap' | 'grading';
}

function seeds(text: string): number {
  if (/^\d{1,2}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 0 to 99. With 0, no model is needed.');
}

const isSource = (folder: string): boolean => resolve(folder) === packagePath('bench');

/** At the top of a checkout, `bench` is this program's own source. */
const defaultFolder = (): string => (isSource('bench') ? 'bench-results' : 'bench');

function folderFor(out: string): string {
  if (!isSource(out)) return resolve(out);
  throw new Refusal(`${resolve(out)} holds the benchmark's source.`, 'Give --out another folder, or leave it out.');
}

export function commands(program: Command, host: Host): void {
  reporting(program, 'bench', 'measure stigwright beside `oscap --remediate`, from the same guest')
    .option('-o, --out <folder>', 'for the results; an interrupted benchmark resumes from it', defaultFolder())
    .option('--with-model', 'add a whole run with the model')
    .addOption(
      new Option('--arm <arm>', 'measure only this, so that guests that are alike can share the work and one --out')
        .choices(['stigwright', 'apply', 'oscap', 'grading'])
        .conflicts('withModel'),
    )
    .addOption(
      new Option(
        '--scenarios [folder]',
        'measure each rung of the ladder on a guest that scenarios have broken',
      ).conflicts(['withModel', 'arm']),
    )
    .addOption(
      new Option('--set <set>', 'only these scenarios').choices(['tuning', 'test']).implies({ scenarios: true }),
    )
    .addOption(
      new Option('--seeds <number>', "how often the scenarios' arms with the model are played; 3 unless given")
        .argParser(seeds)
        .implies({ scenarios: true }),
    )
    .addOption(
      new Option('--arms <arms...>', "only these of the scenarios' arms").choices(RUNGS).implies({ scenarios: true }),
    )
    .option('--disposable', 'the guest is not the lab, but nothing on it matters')
    .action(async (options: BenchOptions) => {
      const out = folderFor(options.out);
      await (await import('./bench.js')).bench(host, { ...options, out });
    });
}
