import type { Command } from 'commander';
import type { RunOutcome } from '../journal/events.js';
import { type ItemResult, type Run, type State, isOpen, recordOf } from '../journal/state.js';
import { CATEGORIES, resultOf, resultsOf, tally } from '../journal/views.js';
import { type Gate, gates } from '../loop/gates.js';
import { isAlive } from '../loop/heartbeat.js';
import { type Check, SEVERITIES, type Verdict } from '../skill.js';
import { driftedIn } from '../standing/drift.js';
import { contrary, groundOf, isAnsweredOpen, rulesByItem } from '../standing/items.js';
import { type RuleStanding, type RuleStatus, type Summary, summaryOf } from '../standing/standing.js';
import { standingLines } from '../standing/words.js';
import { oneLine } from '../support/text.js';
import { type BlockerView, UNANSWERED, answersAwaited, blockersOf } from './blockers.js';
import { type Reporting, reporting } from './flags.js';
import { reportFleet } from './fleet.js';
import type { Host } from './host.js';
import { columns, report } from './output.js';
import { type Target, standingNow } from './target.js';
import { amounts, clockTime, countBy, duration, someOf } from '../support/words.js';

/** `state` is how far the work on the item has come, and `standing` the gravest status among its rules. */
export type ItemStatus = ItemResult & { standing?: RuleStatus };

export interface Drifted extends Pick<ItemResult, 'id' | 'name' | 'severity' | 'cat'> {
  /** The ids of its rules. */
  rules: string[];
  /** `changed`: a fix has been made, and is not proven yet. */
  now: 'open' | 'changed' | 'passing';
}

export interface Status {
  /** The latest run's number. */
  run: number | null;
  target: string;
  skill: string;
  /** Its number, where this is a rehearsal's record. */
  rehearsal?: number;
  subject?: string;
  /** `silent`: it has not ended, and no process shows a sign of life. */
  outcome?: RunOutcome | 'running' | 'silent';
  reason?: string;
  startedAt?: number;
  endedAt?: number;
  /** Where a run that is not over is, or was cut off. `items` are names. */
  cursor?: NonNullable<State['cursor']> & { target: string };
  /** Why the latest `run` could not begin. */
  refused?: State['refused'];
  before?: Record<Verdict, number>;
  after?: Record<Verdict, number>;
  tokens?: Run['tokens'];
  /** How many of the items that stand as fixed an earlier run fixed. */
  fixedEarlier: number;
  /** Each restore of a checkpoint in the run, and how much of the target's time it threw away. */
  rewinds: Run['rewinds'];
  /** Why its changes are not proven yet. */
  deferred?: string;
  gates: Gate[];
  warnings: Check[];
  blockers: BlockerView[];
  items: ItemStatus[];
  /** What passed and was then found open, the worst first. */
  drifted: Drifted[];
  /** The rules that a person has found open, the worst first. */
  answeredOpen: Pick<RuleStanding, 'id' | 'severity' | 'cat' | 'answer'>[];
  /** Of the target now, whatever the run did. */
  standing: Summary;
}

/** The items that no run works on and a person must: nobody has answered them, or somebody has answered Open. */
function leftToPeople(state: State, byItem: Map<string, RuleStanding[]>): ItemResult[] {
  return [...byItem].flatMap(([id, rules]) => {
    const record = recordOf(state, id);
    const unchecked = record.grade.verdict === 'not_checked';
    const rule = rules.find((one) => isAnsweredOpen(one) || (unchecked && one.question && one.duty));
    if (!rule || record.state || (state.run && !record.inScope)) return [];
    const result = resultOf(state, { ...record, state: 'WAITING_FOR_OPERATOR' });
    const cause = isAnsweredOpen(rule) ? { reason: groundOf(rule) } : { blocker: UNANSWERED };
    return result ? { ...result, ...rule.duty, ...cause } : [];
  });
}

function underRules(result: ItemResult, rules: RuleStanding[] = []): ItemStatus {
  const against = result.state === 'FIXED' ? contrary(rules) : undefined;
  return { ...result, standing: rules[0]?.status, ...(against && { ...against.duty, reason: groundOf(against) }) };
}

/** What a person reads as an item's state. It is FIXED only where its rules are no finding. */
export function shownState({ state, standing = 'not_a_finding' }: ItemStatus): string {
  return state === 'FIXED' && standing !== 'not_a_finding' ? standing.toUpperCase() : state;
}

function driftOf(state: State, byItem: Map<string, RuleStanding[]>): Drifted[] {
  return driftedIn(state).map(({ item: { id, name, severity }, grade, openSince }) => ({
    ...{ id, name, severity, cat: CATEGORIES[severity] },
    rules: byItem.get(id)?.map((rule) => rule.id) ?? [],
    now: openSince === undefined ? 'passing' : isOpen(grade) ? 'open' : 'changed',
  }));
}

export function statusOf(target: Target, state: State): Status {
  const { run, cursor } = state;
  const standing = standingNow(target, state);
  const byItem = rulesByItem(standing);
  const items = [...(run ? resultsOf(state) : []), ...leftToPeople(state, byItem)].map((result) =>
    underRules(result, byItem.get(result.id)),
  );
  const earlier = items.filter((item) => shownState(item) === 'FIXED' && state.items.get(item.id)?.movedIn !== run?.id);
  return {
    run: run?.id ?? null,
    target: target.name,
    skill: target.skill,
    rehearsal: target.rehearsal,
    ...(run && {
      subject: run.subject.label,
      outcome: run.outcome ?? (isAlive(target.home, target.config.alerts.stale_seconds * 1000) ? 'running' : 'silent'),
      reason: run.reason,
      startedAt: run.startedAt,
      endedAt: run.endedAt,
      before: run.before && tally(run.before),
      after: run.after && tally(run.after),
      tokens: run.tokens,
    }),
    cursor: cursor && {
      ...{ ...cursor, target: target.name },
      items: cursor.items.map((id) => state.items.get(id)?.item.name ?? id),
    },
    refused: state.refused,
    fixedEarlier: earlier.length,
    rewinds: run?.rewinds ?? [],
    deferred: run?.deferred,
    gates: gates(state, run?.endedAt ?? Date.now(), target.settings.limits),
    warnings: [...(run?.warnings.values() ?? [])],
    blockers: [...blockersOf(state), ...answersAwaited(standing)],
    items,
    drifted: driftOf(state, byItem),
    answeredOpen: standing.rules
      .filter(isAnsweredOpen)
      .map(({ id, severity, cat, answer }) => ({ id, severity, cat, answer }))
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    standing: summaryOf(standing),
  };
}

function cursorLine({ target, items, step, since }: NonNullable<Status['cursor']>): string {
  return `At: ${target}, ${someOf(items, 3) || 'all items'}, step ${step}, since ${clockTime(since)}`;
}

/** How the latest run stands, in a line or two. */
export function runLines(status: Status): string[] {
  const { run, subject, outcome, reason, startedAt = 0, endedAt, refused, target, deferred, cursor } = status;
  const refusal = refused ? [`At ${clockTime(refused.at)} a run could not begin: ${oneLine(refused.reason)}`] : [];
  if (run === null) return [`There has been no run on the target "${target}".`, ...refusal];
  const time = `started ${clockTime(startedAt)}${endedAt ? `, took ${duration(endedAt - startedAt)}` : ''}`;
  const why = outcome === 'silent' ? 'Its process was killed or is suspended. The same command resumes it.' : reason;
  return [
    `${status.rehearsal ? `Rehearsal ${status.rehearsal}` : `Run ${run}`} on ${subject}: ${outcome?.replace('_', ' ')} (${time})`,
    ...(why ? [oneLine(why)] : []),
    ...(cursor ? [cursorLine(cursor)] : []),
    ...(deferred
      ? [`Not proven yet. ${oneLine(deferred)}. The first \`scan\` after a reboot proves the changes.`]
      : []),
    ...refusal,
  ];
}

function statusText(status: Status): string {
  const items = status.items.map((item) => ({ ...item, state: shownState(item) }));
  const outages = status.blockers.filter(({ kind }) => kind === 'breaker');
  const summary = [...runLines(status), ...outages.map(({ key, reason }) => `Held up by ${key}: ${oneLine(reason)}`)];
  if (status.standing.scannedAt) summary.push(...standingLines(status.standing));
  if (items.length === 0) return summary.join('\n');
  const rows = items.map((item) => [
    item.state,
    item.name,
    item.origin ?? '',
    `${item.attempts}`,
    oneLine(item.reason, 80),
  ]);
  const table = columns([['STATE', 'ITEM', 'ORIGIN', 'TRIES', 'REASON'], ...rows]);
  return [table, '', ...summary, amounts(countBy(items, 'state'))].join('\n');
}

export function registerStatus(program: Command, host: Host): void {
  reporting(program, 'status', 'show each item of the latest run, also while it runs')
    .option('--all', 'show every target in one row, those that need a person first')
    .action(async (options: Reporting & { all?: boolean }) => {
      if (options.all) return reportFleet(await host.config(), options);
      const target = await host.target();
      report(options, statusOf(target, await target.readState()), statusText);
    });
}
