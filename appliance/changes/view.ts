/** A change set as people read it. The command line, the file and the dashboard show the same. */
import { qualifiers } from '../journal/strength.js';
import type { DecidedSet, SetEntry } from '../journal/change-set.js';
import type { RunOptions } from '../journal/events.js';
import { isApplied } from '../journal/fold/change-sets.js';
import type { State } from '../journal/state.js';
import { CATEGORIES } from '../journal/views.js';
import { withheld } from '../loop/rehearsed.js';
import type { EntryView, SetView } from '../pages/views.js';
import { dayOf } from '../support/clock.js';
import { count } from '../support/text.js';

export type { EntryView, SetView };

const distinct = (words: string[]): string[] => [...new Set(words)];

function entryView(set: DecidedSet, entry: SetEntry, approval: RunOptions['approval'], applied: boolean): EntryView {
  const { item, grade, changes, from } = entry;
  const decision = set.decisions.get(item.id);
  const undecided = changes.length === 0 ? 'follows' : withheld(set, entry, approval) ? 'held' : 'included';
  const decided = decision ? (decision.approved ? 'approved' : 'rejected') : undecided;
  const restarts = distinct(changes.flatMap((change) => change.restarts));
  const affects = distinct(changes.flatMap((change) => change.affects));
  const reboot = changes.some((change) => change.reboot);
  const irreversible = changes.find((change) => change.irreversible)?.irreversible ?? null;
  const limit = changes.find((change) => change.undoLimit)?.undoLimit;
  const does = changes.flatMap((change) => change.does ?? []).join(' ');
  const consequences: EntryView['facts'] = [
    ['Restarts', restarts.join(', ') || 'Nothing'],
    ['Reboot', reboot ? 'It takes effect only with a reboot' : 'It takes effect without one'],
    ['Undo', irreversible ? `It cannot be undone: ${irreversible}` : `It can be undone${limit ? ` ${limit}` : ''}`],
    ['Affects', affects.join('; ') || 'Nobody that is known'],
  ];
  const facts: EntryView['facts'] = [
    ...(does ? [['What it does', does] satisfies EntryView['facts'][number]] : []),
    ...(changes.length > 0 ? consequences : []),
    ['Proven by', [grade.basis, ...qualifiers(grade)].join('. ')],
  ];
  if (changes.length === 0) facts.unshift(['Change', "None of its own: it passes through other entries' changes"]);
  if (from) facts.push(['Rehearsed', `On ${dayOf(from.at)}, for change set ${from.id}`]);
  if (decision) {
    const when = dayOf(decision.at);
    facts.push([
      decision.approved ? 'Approved' : 'Rejected',
      `By ${decision.by} on ${when}. ${decision.reason}`.trim(),
    ]);
  }
  return {
    ...{ id: item.id, name: item.name, title: item.title, cat: CATEGORIES[item.severity] },
    reference: Object.values(item.facts)[0]?.join(', ') ?? '',
    standing: applied && changes.length > 0 ? 'applied' : decided,
    ...{ decision, does, restarts, reboot, irreversible, affects, facts },
    changes: changes.map(({ origin, change, effects }) => ({ origin, text: change.text, effects })),
  };
}

/** `state` is the target's, which tells what has been applied. */
export function viewOfSet(set: DecidedSet, approval: RunOptions['approval'], state?: State): SetView {
  const entries = set.entries.map((entry) => entryView(set, entry, approval, !!state && isApplied(state, entry, set)));
  const having = (wanted: (entry: EntryView) => unknown): number => entries.filter(wanted).length;
  const standing = (...states: EntryView['standing'][]): number => having((entry) => states.includes(entry.standing));
  const restarts = distinct(entries.flatMap((entry) => entry.restarts)).sort();
  return {
    id: set.id,
    at: set.at,
    subject: set.subject.label,
    environment: set.subject.environment,
    summary: [
      `It fixes ${count(entries.length, 'item')}: ${entries.length - standing('follows')} by a change of their own. Left open: ${set.open.length}.`,
      `To be applied: ${standing('approved', 'included')}. Waiting for approval: ${standing('held')}. Rejected: ${standing('rejected')}. Applied: ${standing('applied')}.`,
      `In effect only after a reboot: ${having(({ reboot }) => reboot)}. Not to be undone: ${having(({ irreversible }) => irreversible)}.`,
      `Started, stopped or restarted: ${restarts.join(', ') || 'nothing'}.`,
      ...(set.days ? [`Tried on the clone, before and after the changes: ${set.days.tried.join('; ')}.`] : []),
      ...(set.days?.untried.length ? [`Could not be tried: ${set.days.untried.join('; ')}.`] : []),
      ...(set.outdated?.length
        ? [
            `Left out, since they were rehearsed on another system or content: ${set.outdated.join(', ')}. Rehearse them again.`,
          ]
        : []),
    ],
    entries,
    open: set.open.map(({ name, title, cat, owner, reason }) => ({ name, title, cat, owner, reason })),
  };
}
