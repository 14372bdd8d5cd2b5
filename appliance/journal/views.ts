/** Questions that commands, reports and pages ask of the state. */
import { amounts } from '../support/words.js';
import { Refusal } from '../errors.js';
import { strengthOf } from './strength.js';
import type { Grade, Verdict } from '../skill.js';
import { nearest } from '../support/text.js';
import { type ItemRecord, type ItemResult, type Run, type State, type Survey, isCounted } from './state.js';

export const CATEGORIES = { high: 1, medium: 2, low: 3, unknown: null } as const;

/** The items of a run, by default the latest: those in its scope that were ever open, and those it fixed in passing. */
export function resultsOf(state: State, run: Run | undefined = state.run): ItemResult[] {
  if (run?.results && (run !== state.run || state.items.size === 0)) return run.results;
  return [...state.items.values()].flatMap((record) => {
    const inPassing = record.origin !== undefined && record.movedIn === run?.id;
    return (record.inScope || inPassing ? resultOf(state, record) : undefined) ?? [];
  });
}

export function resultOf(state: State, record: ItemRecord): ItemResult | undefined {
  if (!record.state) return undefined;
  const { id, name, title, severity } = record.item;
  const blocker = state.blockers.get(record.blocker ?? '');
  return {
    id,
    name,
    title,
    severity,
    state: record.state,
    origin: record.origin ?? null,
    ...(record.state === 'FIXED' && record.movedIn !== state.run?.id && { earlier: true }),
    attempts: record.attempts.filter(isCounted).length + (record.forgotten?.attempts ?? 0),
    reason: record.reason,
    verdict: record.grade.verdict,
    proof: strengthOf(record.grade),
    ...(record.grade.exceptions && { exceptions: record.grade.exceptions }),
    cat: CATEGORIES[severity],
    ...(blocker && { blocker: blocker.key, blockerKind: blocker.kind, owner: blocker.owner, wake: blocker.wake }),
  };
}

export function tally(survey: Survey | undefined): Record<Verdict, number> {
  return tallyOf(survey?.grading.grades ?? []);
}

export function tallyOf(grades: Grade[]): Record<Verdict, number> {
  const counts = { pass: 0, pending: 0, fail: 0, not_applicable: 0, not_checked: 0, inconclusive: 0 };
  for (const grade of grades) counts[grade.verdict]++;
  return counts;
}

/** Finds an item by its id, name or alias, in any letter case. Refuses a name that means none, or several. */
export function findItem(state: State, name: string): ItemRecord {
  const exact = state.items.get(name);
  if (exact) return exact;
  const wanted = name.trim().toLowerCase();
  const all = [...state.items.values()].filter(({ item }) =>
    [item.id, item.name, ...item.aliases].some((known) => known.toLowerCase() === wanted),
  );
  const listed = all.filter((record) => record.listed);
  const [found, ...more] = listed.length > 0 ? listed : all;
  if (!found) {
    const cure = state.items.size > 0 ? 'Check the spelling; `scan` lists the names.' : 'Begin with `scan` or `run`.';
    const near = nearest(
      name,
      [...state.items.values()].flatMap(({ item }) => [item.name, ...item.aliases]),
    );
    throw new Refusal(`Nothing on this target is called "${name}".`, near ? `Did you mean ${near}? ${cure}` : cure);
  }
  if (more.length === 0) return found;
  const names = [found, ...more].map((record) => record.item.name).join(', ');
  throw new Refusal(`"${name}" can mean several things: ${names}.`, 'Give one of those names.');
}

export function verdicts(survey: Survey): string {
  return amounts(tally(survey)).replaceAll('_', ' ');
}
