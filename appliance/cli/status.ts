import type { Command } from 'commander';
import { NOTHING_LEFT, type RunOutcome } from '../journal/events.js';
import { type ItemResult, type Run, type State, isOpen, recordOf } from '../journal/state.js';
import { CATEGORIES, resultOf, resultsOf, tally } from '../journal/views.js';
import { type Gate, gates } from '../loop/gates.js';
import { isAlive } from '../loop/heartbeat.js';
import type { Check, Severity, Verdict } from '../skill.js';
import { driftedIn } from '../standing/drift.js';
import { contrary, groundOf, isAnsweredOpen, ratedSeverity, rulesByItem, worstFirst } from '../standing/items.js';
import { type RuleStanding, type RuleStatus, type Summary, summaryOf } from '../standing/standing.js';
import { CATS, standingLines } from '../standing/words.js';
import { oneLine } from '../support/text.js';
import { amounts, clockTime, countBy, duration, someOf } from '../support/words.js';
import { type BlockerView, UNANSWERED, answersAwaited, blockersOf } from './blockers.js';
import { type Reporting, reporting } from './flags.js';
import { reportFleet } from './fleet.js';
import type { Host } from './host.js';
import { capped, columns, report } from './output.js';
import { type Target, standingNow } from './target.js';

const MOST = { rows: 25, alarms: 3, names: 3, reason: 80, width: 110 };

/** `state` is how far the work on the item has come, `standing` the gravest status among its rules, and `rated` their severity. */
export type ItemStatus = ItemResult & { standing?: RuleStatus; rated: Severity };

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
  /** The open items that `items` lacks, since there has been no run or it was not asked to fix them. */
  untried: ItemStatus[];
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
  const [standing, rated] = [rules[0]?.status, ratedSeverity(result, rules)];
  return { ...result, standing, rated, ...(against && { ...against.duty, reason: groundOf(against) }) };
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
  const inRun = new Set(items.map(({ id }) => id));
  const untried = [...state.items.values()]
    .filter(({ item, listed, grade }) => listed && isOpen(grade) && !inRun.has(item.id))
    .flatMap((record) => resultOf(state, record) ?? [])
    .map((result) => underRules(result, byItem.get(result.id)));
  const earlier = items.filter((item) => item.earlier && shownState(item) === 'FIXED');
  return {
    run: run?.id ?? null,
    target: target.name,
    skill: target.skill,
    rehearsal: target.rehearsal,
    ...(run && {
      subject: run.subject.label,
      outcome: run.outcome ?? (isAlive(target.home, target.config.alerts.stale_seconds * 1000) ? 'running' : 'silent'),
      reason:
        state.rolledBackTo?.run === run.id && run.outcome !== 'rolled_back'
          ? 'It has since been rolled back.'
          : run.reason,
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
    untried,
    drifted: driftOf(state, byItem),
    answeredOpen: standing.rules
      .filter(isAnsweredOpen)
      .map(({ id, severity, cat, answer }) => ({ id, severity, cat, answer }))
      .sort(worstFirst),
    standing: summaryOf(standing),
  };
}

function cursorLine({ target, items, step, since }: NonNullable<Status['cursor']>): string {
  return `At: ${target}, ${someOf(items, MOST.names) || 'all items'}, step ${step}, since ${clockTime(since)}`;
}

function runLines(status: Status): string[] {
  const { run, subject, outcome, reason, startedAt = 0, endedAt, target, deferred, cursor, standing } = status;
  if (run === null) {
    return standing.scannedAt
      ? [`The target "${target}" was scanned at ${clockTime(standing.scannedAt)}, and has had no run.`]
      : [`There has been no scan and no run on the target "${target}". Begin with \`scan\`.`];
  }
  const time = `started ${clockTime(startedAt)}${endedAt ? `, took ${duration(endedAt - startedAt)}` : ''}`;
  const why = outcome === 'silent' ? 'Its process was killed or is suspended. The same command resumes it.' : reason;
  return [
    `${status.rehearsal ? `Rehearsal ${status.rehearsal}` : `Run ${run}`} on ${subject}: ${outcome?.replace('_', ' ')} (${time})`,
    ...(why && why !== NOTHING_LEFT ? [oneLine(why)] : []),
    ...(cursor ? [cursorLine(cursor)] : []),
    ...(deferred
      ? [`Not proven yet. ${oneLine(deferred)}. The first \`scan\` after a reboot proves the changes.`]
      : []),
  ];
}

function alarmLines({ refused, blockers }: Status): string[] {
  const alarms = blockers
    .filter(({ kind, level, alarm }) => kind === 'breaker' || level === 'CRITICAL' || alarm)
    .map(
      ({ kind, key, reason }) =>
        `${kind === 'breaker' ? 'Held up by' : 'Alarm'} ${key}: ${oneLine(reason, MOST.width)}`,
    );
  return [
    ...(refused ? [`At ${clockTime(refused.at)} a run could not begin: ${oneLine(refused.reason)}`] : []),
    ...capped(alarms, MOST.alarms, '`stigwright blockers`'),
  ];
}

/** How the latest run and the target stand. `status`, `digest` and the end of a run all say it with these lines. */
export function summaryLines(status: Status): string[] {
  const { standing } = status;
  return [...runLines(status), ...alarmLines(status), ...(standing.scannedAt ? standingLines(standing) : [])];
}

/** Findings, then what nobody has reviewed, then the rest. */
function urgency({ standing, verdict }: ItemStatus): number {
  if (standing === 'open' || isOpen({ verdict })) return 0;
  return standing === 'not_reviewed' ? 1 : 2;
}

export function statusText(status: Status, full = false): string {
  const working = status.outcome === 'running' ? status.items : [];
  const items = [...status.items, ...status.untried]
    .map((item) => ({
      ...item,
      severity: item.rated,
      // Only a run that is at work has a queue.
      shown: item.state === 'QUEUED' && !working.includes(item) ? 'OPEN' : shownState(item),
    }))
    .sort((a, b) => urgency(a) - urgency(b) || worstFirst(a, b));
  if (items.length === 0) return summaryLines(status).join('\n');
  const ofRun = (...cells: string[]): string[] => (status.run === null ? [] : cells);
  const rows = items.map(({ severity, shown, name, origin, attempts, reason }) => [
    ...[CATS[severity], shown, name],
    ...ofRun(origin ?? '', `${attempts}`),
    oneLine(reason, MOST.reason),
  ]);
  // No CAT I finding is left out to save room.
  const gravest = items.filter((item) => item.severity === 'high' && urgency(item) === 0).length;
  const most = full ? Infinity : Math.max(MOST.rows, gravest);
  const table = columns([['CAT', 'STATE', 'ITEM', ...ofRun('ORIGIN', 'TRIES'), 'REASON'], ...rows.slice(0, most)]);
  const more = rows.length > most ? `; \`status --full\` lists the other ${rows.length - most}` : '';
  return [table, `In all: ${amounts(countBy(items, 'shown'))}${more}`, '', ...summaryLines(status)].join('\n');
}

export function registerStatus(program: Command, host: Host): void {
  reporting(program, 'status', "list the findings, the most severe first, and then the latest run's fixes")
    .option('--full', `list every item, and not only the first ${MOST.rows}`)
    .option('--all', 'show every target in one row, those that need a person first')
    .action(async (options: Reporting & { all?: boolean; full?: boolean }) => {
      if (options.all) return reportFleet(await host.config(), options);
      const target = await host.target();
      report(options, statusOf(target, await target.readState()), (status) => statusText(status, options.full));
    });
}
