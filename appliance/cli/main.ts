#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../support/assets.js';
import { Outage, Refusal, messageOf } from '../errors.js';
import { registerAnswers } from './answers.js';
import { registerApply } from './apply.js';
import { registerApprove } from './approve.js';
import { registerBlockers } from './blockers.js';
import { registerChanges } from './changes.js';
import { registerDigest } from './digest.js';
import { registerExplain } from './explain.js';
import { registerDecide } from './fleet.js';
import { type GlobalOptions, type Host, createHost } from './host.js';
import { registerLessons } from './lessons.js';
import { registerLift } from './lift.js';
import { registerModel } from './model.js';
import { EXIT, ignoreClosedOutput, note, printJson } from './output.js';
import { registerRehearse } from './rehearse.js';
import { registerReopen } from './reopen.js';
import { registerReport } from './report.js';
import { registerRetire } from './retire.js';
import { registerRollback } from './rollback.js';
import { registerRun } from './run.js';
import { registerScan } from './scan.js';
import { registerServe } from './serve.js';
import { builtInSkills, loadBench, loadSkill } from './skills.js';
import { registerStatus } from './status.js';
import { registerToken } from './token.js';
import { registerUndo } from './undo.js';
import { registerUnits } from './units.js';
import { registerUpkeep } from './upkeep.js';
import { registerVerify } from './verify.js';
import { registerWatchdog } from './watchdog.js';

/** Each file registers its command, and imports what is slow to load only when the command runs. */
const COMMANDS: ((program: Command, host: Host) => void)[] = [
  registerScan,
  registerRun,
  registerRehearse,
  registerChanges,
  registerApply,
  registerStatus,
  registerDigest,
  registerExplain,
  registerBlockers,
  registerAnswers,
  registerLessons,
  registerRetire,
  registerReopen,
  registerApprove,
  registerLift,
  registerDecide,
  registerUndo,
  registerRollback,
  registerReport,
  registerVerify,
  registerUpkeep,
  registerServe,
  registerToken,
  registerWatchdog,
  registerUnits,
  registerModel,
];

function createProgram(): Command {
  return new Command('stigwright')
    .description('Fixes what a check finds, proves each fix, and takes back any change that does harm.')
    .version(version())
    .option('--config <file>', 'the config (default: ./stigwright.toml)')
    .option('--target <name>', 'one of several targets in the config')
    .option('--skill <name>', "a built-in skill or a skill's folder, in place of the config's")
    .option('--rehearsal', "read the record of the target's latest rehearsal, in place of its own")
    .addHelpText('after', '\nExit codes: 0 done, 1 error, 2 ran but findings stay open.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeErr: (text) => note(text.trimEnd()) })
    .exitOverride();
}

function describe(error: unknown): { error: string; cure: string } {
  if (error instanceof Refusal) return { error: error.reason, cure: error.cure };
  if (error instanceof Outage) {
    return {
      error: `${error.service} is not available: ${error.message}`,
      cure: 'Check that it is running and that the config has its address, and try again.',
    };
  }
  return { error: messageOf(error), cure: 'Set STIGWRIGHT_DEBUG=1 to see where this happened.' };
}

function fail(error: unknown): void {
  process.exitCode = EXIT.error;
  const failure = describe(error);
  if (error instanceof CommanderError) {
    // Commander has already printed the help or the complaint.
    process.exitCode = error.exitCode;
    if (error.exitCode === EXIT.done) return;
    failure.cure = 'Add --help to see how the command is used.';
  } else {
    note(`stigwright: ${failure.error}\n${failure.cure}`);
    if (process.env.STIGWRIGHT_DEBUG && error instanceof Error) note(error.stack ?? '');
  }
  if (process.argv.includes('--json')) printJson(failure);
}

async function main(): Promise<void> {
  const program = createProgram();
  const host = createHost(() => program.opts<GlobalOptions>());
  for (const register of COMMANDS) register(program, host);
  const extensions = await Promise.all([...builtInSkills().map(loadSkill), loadBench()]);
  for (const { commands } of extensions) commands?.(program, host);
  await program.parseAsync();
}

ignoreClosedOutput();
await main().catch(fail);
