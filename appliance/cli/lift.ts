import type { Command } from 'commander';
import { lift } from '../loop/operations.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { report } from './output.js';
import { operator } from './parts.js';

export function registerLift(program: Command, host: Host): void {
  reporting(program, 'lift <key>', 'lift an alarm, a gate or a Sign, by the key that `blockers` shows').action(
    async (key: string, options: Reporting) => {
      await (await host.target()).withJournal((journal) => lift(journal, key, operator()));
      report(options, { lifted: key }, () => `${key} is lifted.`);
    },
  );
}
