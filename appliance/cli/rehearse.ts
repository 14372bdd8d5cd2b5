import type { Command } from 'commander';
import { collect } from '../changes/collect.js';
import { setOf } from '../changes/decide.js';
import { viewOfSet } from '../changes/view.js';
import { reporting } from './flags.js';
import type { Host } from './host.js';
import { report } from './output.js';
import { asRun, withParts } from './parts.js';
import { type Options, endingOf, exitCodeOf, flagsOf, withLadder, withScope, work } from './run.js';
import { openTarget, rehearsalsOf } from './target.js';

export function registerRehearse(program: Command, host: Host): void {
  const command = reporting(program, 'rehearse', 'find and prove the fixes on a clone, and make a change set of them');
  withLadder(withScope(command)).action(async (options: Options) => {
    const flags = flagsOf(options);
    const target = await host.target();
    const id = (rehearsalsOf(target).at(-1) ?? 0) + 1;
    const stage = await openTarget(target.config, target.settings, target.located, id);
    const rehearse = (): Promise<void> =>
      withParts(
        stage,
        flags,
        async (parts) => {
          const result = await work(stage, parts, options, { approval: 'none' });
          const { state } = parts.journal;
          const [json, words] = endingOf(stage, state, result);
          process.exitCode = exitCodeOf(result);
          // A rehearsal that was stopped has seen only a part, and must not take the place of a whole one.
          if (!['complete', 'deadline', 'gated'].includes(result.outcome)) return report(options, json, () => words);
          const set = await target.withJournal((journal) => {
            journal.append({ type: 'rehearsed', set: collect(id, state, parts.workspace.queue) });
            return viewOfSet(setOf(journal.state, target.name), target.settings.approval, journal.state);
          });
          const next = 'The target is unchanged. Read the set with `changes`, and put it on the target with `apply`.';
          report(options, { ...json, changeSet: set }, () =>
            [words, '', `Change set ${id}:`, ...set.summary, next].join('\n'),
          );
        },
        'rehearsal',
      );
    await asRun(target, { ...options, rehearsal: true }, rehearse);
  });
}
