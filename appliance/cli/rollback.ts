import type { Command } from 'commander';
import { Refusal } from '../errors.js';
import type { Rollback } from '../loop/undo.js';
import { blockersOf } from './blockers.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { EXIT, note, report } from './output.js';
import { operator, stopSignal, withParts } from './parts.js';
import { confirm, onTerminal } from './terminal.js';
import { duration } from '../support/words.js';

async function consent({ run, rewindsMs }: Rollback): Promise<void> {
  note(
    rewindsMs === undefined
      ? `This undoes every change since run ${run} began. Other data stays as it is.`
      : `This rewinds the whole target to before run ${run}, and throws away all that it has done in the last ${duration(rewindsMs)}.`,
  );
  if (onTerminal() && !(await confirm('Roll back?'))) throw new Refusal('You declined it.', 'Nothing was changed.');
}

export function registerRollback(program: Command, host: Host): void {
  reporting(program, 'rollback', 'take back the last run that changed the target')
    .option('--yes', 'do not ask on a terminal')
    .option('--rewind', 'restore the snapshot even where that throws away what the target has written since')
    .option('--no-save', 'do not save its present state first')
    .action(async (options: Reporting & { yes?: boolean; rewind?: boolean; save: boolean }) => {
      const { rollback } = await import('../loop/undo.js');
      const how = { save: options.save, rewind: options.rewind, consent: options.yes ? undefined : consent };
      const result = await withParts(await host.target(), {}, async (parts) => {
        const known = new Set(parts.journal.state.blockers.keys());
        const done = await rollback(parts, operator(), stopSignal(), how);
        const left = blockersOf(parts.journal.state).find(({ key, alarm }) => alarm && !known.has(key));
        return { ...done, left: left?.reason };
      });
      if (result.left) process.exitCode = EXIT.error;
      report(options, result, ({ run, checkpoint, rewindsMs, saved, left }) =>
        [
          left ??
            (rewindsMs === undefined
              ? `Every change since run ${run} began is undone (${checkpoint}). New logs stay, and so may accounts that packages made.`
              : `The target is as it was before run ${run} (${checkpoint}).`),
          ...(saved
            ? [`Its state of a moment ago is the checkpoint ${saved}. Delete that when you no longer need it.`]
            : []),
        ].join('\n'),
      );
    });
}
