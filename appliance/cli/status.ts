import type { Command } from 'commander';
import type { RunOutcome } from '../journal/events.js';
import { type ItemResult, type Run, type State, recordOf } from '../journal/state.js';
import { resultOf, resultsOf, tally } from '../journal/views.js';
import { type Gate, gates } from '../loop/gates.js';
import { isAlive } from '../loop/heartbeat.js';
import type { Check, Verdict } from '../skill.js';
import { type Summary, type TargetStanding, summaryOf } from '../standing/standing.js';
import { standingLines } from '../standing/words.js';
import { oneLine } from '../support/text.js';
import { type BlockerView, UNANSWERED, answersAwaited, blockersOf } from './blockers.js';
import { type Reporting, reporting } from './flags.js';
import { reportFleet } from './fleet.js';
import type { Host } from './host.js';
import { columns, report } from './output.js';
import { type Target, standingNow } from './target.js';
import { amounts, clockTime, countBy, duration, someOf } from './words.js';

export interface Status {
  /** The latest run's number. */
  run: number | null;
  target: string;
  skill: string;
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
  /** How many of the FIXED items an earlier run fixed. */
  fixedEarlier: number;
  /** Each restore of a checkpoint in the run, and how much of the target's time it threw away. */
  rewinds: Run['rewinds'];
  /** Why its changes are not proven yet. */
  deferred?: string;
  gates: Gate[];
  warnings: Check[];
  blockers: BlockerView[];
  items: ItemResult[];
  /** Of the target now, whatever the run did. */
  standing: Summary;
}

/** The items that nothing checks and nobody has answered. */
function unanswered(state: State, { rules }: TargetStanding): ItemResult[] {
  const waiting = rules.flatMap(({ items, duty, question }) =>
    question && duty ? items.map(({ id }) => [id, duty] as const) : [],
  );
  return [...new Map(waiting)].flatMap(([id, duty]) => {
    const record = recordOf(state, id);
    if (record.state || record.grade.verdict !== 'not_checked' || (state.run && !record.inScope)) return [];
    const result = resultOf(state, { ...record, state: 'WAITING_FOR_OPERATOR' });
    return result ? { ...result, ...duty, blocker: UNANSWERED } : [];
  });
}

export function statusOf(target: Target, state: State): Status {
  const { run, cursor } = state;
  const standing = standingNow(target, state);
  const items = [...(run ? resultsOf(state) : []), ...unanswered(state, standing)];
  const earlier = items.filter((item) => item.state === 'FIXED' && state.items.get(item.id)?.movedIn !== run?.id);
  return {
    run: run?.id ?? null,
    target: target.name,
    skill: target.skill,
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
    `Run ${run} on ${subject}: ${outcome?.replace('_', ' ')} (${time})`,
    ...(why ? [oneLine(why)] : []),
    ...(cursor ? [cursorLine(cursor)] : []),
    ...(deferred
      ? [`Not proven yet. ${oneLine(deferred)}. The first \`scan\` after a reboot proves the changes.`]
      : []),
    ...refusal,
  ];
}

function statusText(status: Status): string {
  const { items } = status;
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
