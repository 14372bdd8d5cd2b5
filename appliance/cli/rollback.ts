import type { Command } from 'commander';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { report } from './output.js';
import { operator, stopSignal, withParts } from './parts.js';

export function registerRollback(program: Command, host: Host): void {
  reporting(program, 'rollback', 'put the whole target back as it was before the last run that changed it').action(
    async (options: Reporting) => {
      const { rollback } = await import('../loop/undo.js');
      const result = await withParts(await host.target(), {}, (parts) => rollback(parts, operator(), stopSignal()));
      report(options, result, ({ run, checkpoint }) => `The target is as it was before run ${run} (${checkpoint}).`);
    },
  );
}
