import type { Command } from 'commander';
import { approve, reject, withdrawApproval } from '../loop/operations.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { indent, report } from './output.js';
import { operator } from './parts.js';

export function registerApprove(program: Command, host: Host): void {
  reporting(program, 'approve <rule>', 'let the next run apply a held plan, which `explain` shows').action(
    async (name: string, options: Reporting) => {
      const target = await host.target();
      const { item, attempt, change } = await target.withJournal((journal) => approve(journal, name, operator()));
      report(
        options,
        { approved: item, attempt, plan: change.text },
        () => `${indent(change.text)}\n\nThis plan for ${name} is approved. The next run applies it.`,
      );
    },
  );

  reporting(program, 'withdraw <rule>', 'take back the approval of a plan that is not yet applied').action(
    async (name: string, options: Reporting) => {
      const target = await host.target();
      const { item, attempt } = await target.withJournal((journal) => withdrawApproval(journal, name, operator()));
      report(options, { withdrawn: item, attempt }, () => `The plan for ${name} waits for approval again.`);
    },
  );

  reporting(program, 'reject <rule>', 'turn a held plan down')
    .option('--reason <text>', 'what the model reads before it drafts the next plan')
    .action(async (name: string, options: Reporting & { reason?: string }) => {
      const target = await host.target();
      const { item, attempt } = await target.withJournal((journal) =>
        reject(journal, name, operator(), options.reason),
      );
      report(
        options,
        { rejected: item, attempt },
        () => `The plan for ${name} is rejected. The next run drafts another.`,
      );
    });
}
