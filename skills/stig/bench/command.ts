import { type Command, InvalidArgumentError, Option } from 'commander';
import { resolve } from 'node:path';
import { type Host, type Reporting, reporting } from '../../../appliance/sdk.js';

const ARM_IDS = ['content', 'derivation', 'one-try', 'retries', 'reflection', 'lessons'] as const;
export type ArmId = (typeof ARM_IDS)[number];

export interface BenchOptions extends Reporting {
  out: string;
  withModel?: boolean;
  modelOnly?: boolean;
  /** Only the work that needs the guest, only that which needs the model, or only the model's on the tuning half. */
  phase?: 'guest' | 'model' | 'tuning';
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

export function registerBench(program: Command, host: Host): void {
  reporting(program, 'bench', 'measure stigwright beside `oscap --remediate`, from the same guest')
    .option('-o, --out <folder>', 'for the results; an interrupted benchmark resumes from it', 'bench')
    .option('--with-model', 'add a whole run with the model')
    .addOption(
      new Option('--model-only', "measure what the model adds, without the content's fixes").conflicts('withModel'),
    )
    .addOption(
      new Option('--phase <phase>', 'do one part of --model-only')
        .choices(['guest', 'model', 'tuning'])
        .implies({ modelOnly: true })
        .conflicts('withModel'),
    )
    .addOption(
      new Option('--arm <arm>', 'measure only this, so that guests that are alike can share the work and one --out')
        .choices(['stigwright', 'apply', 'oscap', 'grading'])
        .conflicts(['withModel', 'modelOnly']),
    )
    .addOption(
      new Option(
        '--scenarios [folder]',
        'measure each rung of the ladder on a guest that scenarios have broken',
      ).conflicts(['withModel', 'modelOnly', 'phase', 'arm']),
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
      new Option('--arms <arms...>', "only these of the scenarios' arms").choices(ARM_IDS).implies({ scenarios: true }),
    )
    .option('--disposable', 'the guest is not the lab, but nothing on it matters')
    .action(async (options: BenchOptions) => {
      const bench = options.scenarios
        ? (await import('./scenarios/index.js')).benchScenarios
        : options.modelOnly
          ? (await import('./model/index.js')).benchModel
          : (await import('./bench.js')).bench;
      await bench(host, { ...options, out: resolve(options.out) });
    });
}
