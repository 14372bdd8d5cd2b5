import type { Command } from 'commander';
import { resolve } from 'node:path';
import { type Reporting, reporting } from '../../../appliance/cli/flags.js';
import type { Host } from '../../../appliance/cli/host.js';

export interface BenchOptions extends Reporting {
  out: string;
  withModel?: boolean;
  modelOnly?: boolean;
  disposable?: boolean;
}

export function registerBench(program: Command, host: Host): void {
  reporting(program, 'bench', 'measure stigwright beside `oscap --remediate`, from the same guest')
    .option('-o, --out <folder>', 'for the results; an interrupted benchmark resumes from it', 'bench')
    .option('--with-model', 'add a whole run with the model')
    .option('--disposable', 'the guest is not the lab, but nothing on it matters')
    .action(async (options: BenchOptions) => {
      const { bench } = await import('./bench.js');
      await bench(host, { ...options, out: resolve(options.out) });
    });
}
