import type { Command } from 'commander';
import { reopen } from '../loop/operations.js';
import { type Reporting, itemsNamed, reporting } from './flags.js';
import type { Host } from './host.js';
import { report } from './output.js';
import { operator } from './parts.js';

export function registerReopen(program: Command, host: Host): void {
  reporting(program, 'reopen <rule>', 'put a blocked item back in the queue, with a fresh budget').action(
    async (name: string, options: Reporting) => {
      await (
        await host.target()
      ).withJournal((journal) => {
        const named = itemsNamed(journal.state, name);
        const blocked = named.filter(({ blocker }) => blocker);
        // With none blocked, the operation says why.
        const items = (blocked.length > 0 ? blocked : named).map(({ item }) => item);
        const reopened = items.map(({ id }) => reopen(journal, id, operator()));
        report(options, { reopened }, () => `Queued for the next run: ${items.map((item) => item.name).join(', ')}`);
      });
    },
  );
}
