/** `prune`, `backup` and `restore`. */
import { type Command, InvalidArgumentError } from 'commander';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Config, chooseTarget } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { FORCE } from '../evidence/save.js';
import { hasJournal } from '../journal/lost.js';
import { isAlive } from '../loop/heartbeat.js';
import { DAY } from '../support/clock.js';
import { count } from '../support/text.js';
import type { Checking } from '../upkeep/losses.js';
import type { Pruned } from '../upkeep/prune.js';
import type { Restored } from '../upkeep/restore.js';
import { type Reporting, existingFile, reporting } from './flags.js';
import { everyTarget } from './fleet.js';
import type { GlobalOptions, Host } from './host.js';
import { EXIT, report } from './output.js';
import { operator } from './parts.js';
import { builtInSkills, loadSkill } from './skills.js';
import type { Target } from './target.js';
import { clockTime, someOf } from '../support/words.js';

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

const ACCEPT_LOSSES = ['--accept-losses', 'go on without the blobs, links or answers that are lost for good'] as const;

type Accepting = Reporting & Pick<Checking, 'acceptLosses'>;

/** A target that has left the config may still have a folder, so the built-in skills are always asked. */
async function checking(config: Config, { acceptLosses }: Accepting): Promise<Checking> {
  const configured = [...(await everyTarget(config))].map(([, { located }]) => located);
  const skills = await Promise.all([...new Set([...builtInSkills(), ...configured])].map(loadSkill));
  return { acceptLosses, behind: new Map(skills.map((skill) => [skill.default.name, skill.blobsBehind])) };
}

const lossLines = (losses: string[]): string[] => losses.map((loss) => `Left out: ${loss}.`);

function tokenLines({ tokens }: Restored): string[] {
  if (!tokens?.names.length) return [];
  const names = tokens.names.join(', ');
  return tokens.restored
    ? [
        `No record of tokens was left here, so those of ${names} are back. \`token revoke\` any that you have ended since.`,
      ]
    : [`The tokens stay as they are now, so ${names} still cannot sign in. \`token add\` makes new ones.`];
}

function registerBackup(program: Command, host: Host): void {
  reporting(program, 'backup', 'write the state of every target to one file, also during a run')
    .requiredOption('-o, --output <file>', 'a .tar.gz; it holds the signing key, so keep it as safe as the appliance')
    .option(...FORCE)
    .option(...ACCEPT_LOSSES)
    .action(async (options: Accepting & { output: string; force?: boolean }) => {
      const [config, { backup }] = await Promise.all([host.config(), import('../upkeep/backup.js')]);
      const output = resolve(options.output);
      if (!existsSync(config.state))
        throw new Refusal(`There is no state at ${config.state}.`, 'Begin with `scan` or `run`.');
      const { created, files, losses } = await backup(config, output, {
        ...(await checking(config, options)),
        force: options.force,
      });
      const written = { output, created, files: Object.keys(files).length, losses };
      report(options, written, () =>
        [
          `Wrote ${count(written.files, 'file')} to ${output}.`,
          ...(existsSync(config.answers) ? [] : [`It holds no answers, since there is no ${config.answers}.`]),
          ...lossLines(losses),
        ].join('\n'),
      );
    });
}

function registerRestore(program: Command, host: Host): void {
  reporting(program, 'restore <file>', "put a backup's state in place; with --target, only that target's")
    .option('--memory', 'only the lessons and proven fixes')
    .option(...ACCEPT_LOSSES)
    .action(async (file: string, _: unknown, command: Command) => {
      const options = command.optsWithGlobals<Accepting & GlobalOptions & { memory?: boolean }>();
      const [config, { restore }] = await Promise.all([host.config('half restored'), import('../upkeep/restore.js')]);
      if (options.memory && options.target)
        throw new Refusal('All targets share the memory.', 'Give --memory or --target.');
      const only = options.memory
        ? 'memory.db'
        : options.target && `targets/${chooseTarget(config, options.target).name}`;
      const done = await restore(
        config,
        existingFile('restore', file),
        operator(),
        only,
        await checking(config, options),
      );
      report(options, done, ({ created, restored, replaced, midRun }) =>
        [
          `Restored ${someOf(restored, 8)} as of ${clockTime(created)}. No target was touched.`,
          ...(replaced ? [`What was there is in ${replaced}, which is yours to delete.`] : []),
          ...(done.replacedEarlier
            ? [`What the restore that was cut off replaced is in ${done.replacedEarlier}.`]
            : []),
          ...(options.memory ? [] : ['Changes and plans that were not yet applied wait for a new approval.']),
          ...lossLines(done.losses),
          ...tokenLines(done),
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
