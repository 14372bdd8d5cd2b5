import { type Command, InvalidArgumentError } from 'commander';
import { decideOn, entriesNamed, setOf } from '../changes/decide.js';
import { type EntryView, type SetView, viewOfSet } from '../changes/view.js';
import { Refusal } from '../errors.js';
import { FORCE, formatFor, saveReport } from '../evidence/save.js';
import { isApplied } from '../journal/fold/change-sets.js';
import { categoryOf } from '../pages/views.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { columns, indent, note, report } from './output.js';
import { operator } from './parts.js';
import { clockTime, someOf } from '../support/words.js';

export function parseCount(text: string): number {
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

function listText({ id, at, subject, summary, entries }: SetView): string {
  const rows = entries.map((entry) => [
    ...[entry.standing, entry.reference, categoryOf(entry), entry.name],
    [entry.reboot && 'reboot', entry.irreversible && 'no undo', someOf(entry.restarts, 2)].filter(Boolean).join('; '),
  ]);
  return [
    columns([['STANDING', 'ID', 'CAT', 'NAME', 'NEEDS OR RESTARTS'], ...rows]),
    '',
    `Change set ${id}: ${subject}, ${clockTime(at)}`,
    ...summary,
    '`changes NAME` shows one with its diffs, and `changes -o FILE.html` writes them all.',
  ].join('\n');
}

function entryText(entry: EntryView): string {
  const effects = entry.changes
    .flatMap((change) => change.effects)
    .map(
      ({ resource, summary, diff }) => oneLine(`${resource}: ${summary}`) + (diff ? `\n${indent(diff, '  | ')}` : ''),
    );
  const heading = [entry.reference, categoryOf(entry), entry.name, `(${entry.standing})`].filter(Boolean).join(' ');
  const facts = entry.facts.map(([label, text]) => oneLine(`${label}: ${text}`));
  return `${heading}\n${indent([oneLine(entry.title), ...facts, ...effects].join('\n'))}`;
}

const RULINGS = {
  approve: {
    approved: true,
    done: 'approved',
    does: 'let `apply` make these changes; it then leaves out all that are not approved',
  },
  reject: { approved: false, done: 'rejected', does: 'keep these changes from being made' },
  withdraw: { approved: null, done: 'withdrawn', does: 'take a decision back, so that these changes wait for another' },
};

function registerRuling(changes: Command, host: Host, verb: keyof typeof RULINGS): void {
  const { approved, done, does } = RULINGS[verb];
  reporting(changes, `${verb} [rule...]`, does)
    .option('--all', approved === null ? 'every approved entry' : 'every entry that nobody has decided on')
    .option('--set <number>', 'only if this is still the latest set', parseCount)
    .option('--reason <text>', "for the record, such as the change request's number")
    .action(async (names: string[], options: Reporting & { all?: boolean; set?: number; reason?: string }) => {
      if (names.length > 0 === Boolean(options.all)) {
        throw new Refusal(`Say what to ${verb}.`, 'Give either the names of rules, or --all.');
      }
      const target = await host.target();
      const ruling = { ...options, approved, names: options.all ? undefined : names };
      const entries = await target.withJournal((journal) => {
        const decided = decideOn(journal, target.name, ruling, operator());
        const { state } = journal;
        for (const entry of approved ? [] : decided) {
          const { name } = entry.item;
          if (isApplied(state, entry, setOf(state, target.name)))
            note(`${name} has been applied to ${target.name}, and stays there until \`undo ${name}\`.`);
        }
        return decided;
      });
      report(
        options,
        { [done]: entries.map(({ item }) => item.id) },
        () => `You have ${done} ${count(entries.length, approved === null ? 'decision' : 'change')}.`,
      );
    });
}

export function registerChanges(program: Command, host: Host): void {
  const changes = program.command('changes').description("read, approve or reject the latest rehearsal's change set");
  changes
    .command('show [rule...]', { isDefault: true })
    .description('list the set, or show these entries in full')
    .option('--json', 'print JSON')
    .option('-o, --out <file>', 'write it for a change board, as .html or .json')
    .option(...FORCE)
    .action(async (names: string[], options: Reporting & { out?: string; force?: boolean }) => {
      const target = await host.target();
      const state = await target.readState();
      const set = setOf(state, target.name);
      const view = viewOfSet(
        names.length > 0 ? { ...set, entries: entriesNamed(set, names) } : set,
        target.settings.approval,
        state,
      );
      const { out, force } = options;
      if (out === undefined) {
        return report(options, view, () =>
          names.length > 0 ? view.entries.map(entryText).join('\n\n') : listText(view),
        );
      }
      const text =
        formatFor(out, undefined, { html: 'html', json: 'json' }) === 'json'
          ? `${JSON.stringify(view, null, 2)}\n`
          : (await import('../changes/page.js')).pageOf(view);
      const { config } = target;
      saveReport(out, Buffer.from(text), [config.state], { kind: 'change set', force, config });
      report(options, { written: out }, () => `Wrote ${out}.`);
    });
  for (const verb of ['approve', 'reject', 'withdraw'] as const) registerRuling(changes, host, verb);
}
