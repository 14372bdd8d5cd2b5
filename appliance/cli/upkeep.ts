/** `prune`, `backup` and `restore`. */
import { type Command, InvalidArgumentError } from 'commander';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { chooseTarget } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { refuseToOverwrite } from '../evidence/save.js';
import { hasJournal } from '../journal/lost.js';
import { isAlive } from '../loop/heartbeat.js';
import { DAY } from '../support/clock.js';
import { count } from '../support/text.js';
import type { Pruned } from '../upkeep/prune.js';
import { type Reporting, existingFile, reporting } from './flags.js';
import { everyTarget } from './fleet.js';
import type { GlobalOptions, Host } from './host.js';
import { EXIT, report } from './output.js';
import { operator } from './parts.js';
import { preciousFiles } from './report.js';
import type { Target } from './target.js';
import { clockTime, someOf } from './words.js';

type PruneOptions = Reporting & GlobalOptions & { keepDays: number; dryRun?: boolean };
type Outcome = { name: string } & (Pruned | { skipped: string });

function parseDays(text: string): number {
  if (/^\d{1,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number of days.');
}

async function pruneOne(name: string, target: Target, { keepDays, dryRun }: PruneOptions): Promise<Outcome> {
  const { prune } = await import('../upkeep/prune.js');
  try {
    if (!hasJournal(target.home)) return { name, scans: 0, entries: 0, bytes: 0 };
    if (isAlive(target.home, target.config.alerts.stale_seconds * 1000))
      return { name, skipped: 'A run is at work on it.' };
    const before = Date.now() - keepDays * DAY;
    return { name, ...(await target.withJournal((journal) => prune(journal, before, operator(), dryRun))) };
  } catch (error) {
    return { name, skipped: messageOf(error) };
  }
}

function prunedLine(outcome: Outcome, dryRun = false): string {
  if ('skipped' in outcome) return `${outcome.name}: not pruned. ${outcome.skipped}`;
  const { name, scans, entries, bytes } = outcome;
  const freed = `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  if (dryRun) return `${name}: ${count(scans, 'scan')} would go, with ${freed}`;
  return `${name}: deleted ${count(scans, 'scan')}, packed ${entries} of the journal's entries, and freed ${freed}`;
}

function registerPrune(program: Command, host: Host): void {
  reporting(program, 'prune', 'delete old scans that nothing rests on, and pack old entries, for every target')
    .option('--keep-days <days>', 'leave the last so many days whole', parseDays, 90)
    .option('--dry-run', 'count what would be deleted, and change nothing')
    .action(async (_: unknown, command: Command) => {
      const options = command.optsWithGlobals<PruneOptions>();
      const targets: Outcome[] = [];
      for (const [name, target] of await everyTarget(await host.config(), options))
        targets.push(await pruneOne(name, target, options));
      report(options, { targets }, () => targets.map((one) => prunedLine(one, options.dryRun)).join('\n'));
      if (targets.some((one) => 'skipped' in one)) process.exitCode = EXIT.error;
    });
}

function registerBackup(program: Command, host: Host): void {
  reporting(program, 'backup', 'write the state of every target to one file, also during a run')
    .requiredOption('-o, --output <file>', 'a .tar.gz; it holds the signing key, so keep it as safe as the appliance')
    .action(async (options: Reporting & { output: string }) => {
      const [config, { backup }] = await Promise.all([host.config(), import('../upkeep/backup.js')]);
      const output = resolve(options.output);
      refuseToOverwrite(output, preciousFiles({ config }));
      if (!existsSync(config.state))
        throw new Refusal(`There is no state at ${config.state}.`, 'Begin with `scan` or `run`.');
      const { created, files } = await backup(config, output);
      const written = { output, created, files: Object.keys(files).length };
      report(options, written, () => `Wrote ${count(written.files, 'file')} to ${output}.`);
    });
}

function registerRestore(program: Command, host: Host): void {
  reporting(program, 'restore <file>', "put a backup's state in place; with --target, only that target's")
    .option('--memory', 'only the lessons and proven fixes')
    .action(async (file: string, _: unknown, command: Command) => {
      const options = command.optsWithGlobals<Reporting & GlobalOptions & { memory?: boolean }>();
      const [config, { restore }] = await Promise.all([host.config(), import('../upkeep/restore.js')]);
      if (options.memory && options.target)
        throw new Refusal('All targets share the memory.', 'Give --memory or --target.');
      const only = options.memory
        ? 'memory.db'
        : options.target && `targets/${chooseTarget(config, options.target).name}`;
      const done = await restore(config, existingFile('restore', file), operator(), only);
      report(options, done, ({ created, restored, replaced, midRun }) =>
        [
          `Restored ${someOf(restored, 8)} as of ${clockTime(created)}. No target was touched.`,
          ...(replaced ? [`What was there is in ${replaced}, which is yours to delete.`] : []),
          ...midRun.map(
            (home) =>
              `The run in ${home} was not over then. It is given up, and its unproven changes cannot be undone.`,
          ),
          `${only ? 'Run' : 'Restart the service, and run'} \`scan\` to see how the targets stand now.`,
        ].join('\n'),
      );
    });
}

export function registerUpkeep(program: Command, host: Host): void {
  for (const register of [registerPrune, registerBackup, registerRestore]) register(program, host);
}
