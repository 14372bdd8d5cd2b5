import type { Command } from 'commander';
import { strengthCounts } from '../journal/strength.js';
import type { Verdict } from '../skill.js';
import { CATS, RULE_STATUSES } from '../standing/words.js';
import { groupBy } from '../support/group.js';
import { count, oneLine } from '../support/text.js';
import { amounts, clockTime, countBy, duration, someOf } from '../support/words.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { capped, report } from './output.js';
import { type Drifted, type Status, shownState, statusOf, summaryLines } from './status.js';

/** With these, the digest fits one screen however large the run. */
const MOST = { blockers: 5, warnings: 2, names: 3, drifted: 10, answers: 5, rewinds: 8, width: 110 };

const namesOf = (items: { name: string }[]): string =>
  someOf(
    items.map(({ name }) => name),
    MOST.names,
  );

function fixedLines({ items, before, after, fixedEarlier }: Status): string[] {
  const changed = items.filter(({ state }) => state === 'FIXED');
  const fixed = changed.filter((item) => shownState(item) === 'FIXED');
  const others = Object.entries(RULE_STATUSES).map(([status, label]) => {
    const own = changed.filter(({ standing }) => standing === status && status !== 'not_a_finding');
    return own.length > 0 && `Changed, but ${label}: ${namesOf(own)}`;
  });
  const unfinished = items.filter(({ state, owner }) => state !== 'FIXED' && !owner);
  const inPart = changed.filter(({ exceptions }) => exceptions?.length);
  const open = ({ fail, pending, inconclusive }: Record<Verdict, number>): number => fail + pending + inconclusive;
  const earlier = fixedEarlier > 0 ? `, ${fixedEarlier} of them by earlier runs` : '';
  return [
    before &&
      after &&
      `Failing: ${open(before)} at the first scan, ${open(after)} at the last. Passing: ${before.pass}, then ${after.pass}.`,
    fixed.length === 0
      ? 'Fixed: none'
      : `Fixed: ${fixed.length} (${amounts(countBy(fixed, 'origin'))})${earlier}\n  ${namesOf(fixed)}`,
    ...others,
    changed.length > 0 && `Proof: ${strengthCounts(changed)}`,
    inPart.length > 0 && `Fixed but for a waived part: ${namesOf(inPart)}, and so still Open`,
    unfinished.length > 0 && `Unfinished: ${amounts(countBy(unfinished, 'state'))}`,
  ].filter((line) => typeof line === 'string');
}

const SINCE_DRIFT = { open: 'still open', changed: 'changed again, not proven yet', passing: 'passes again' };

/** No CAT I is left out to save room. */
function driftLines({ drifted }: Status): string[] {
  if (drifted.length === 0) return [];
  const named = ({ name, rules }: Drifted): string =>
    rules.some((id) => id !== name) ? `${name} (${rules.join(', ')})` : name;
  const lines = [...groupBy(drifted, ({ severity, now }) => `${CATS[severity]}, ${SINCE_DRIFT[now]}`)].map(
    ([label, own]) => `  ${label}: ${someOf(own.map(named), own[0]?.cat === 1 ? Infinity : MOST.drifted)}`,
  );
  return [`Drifted: ${drifted.length}`, ...lines];
}

function answerLines({ answeredOpen }: Status): string[] {
  if (answeredOpen.length === 0) return [];
  const entries = answeredOpen.map(
    ({ id, severity, answer }) =>
      `  ${oneLine(`${CATS[severity]} ${id}, by ${answer?.author}: ${answer?.comment}`, MOST.width)}`,
  );
  return [`Answered Open: ${entries.length}`, ...capped(entries, MOST.answers, '`stigwright answers`')];
}

function waitingLines({ blockers, items }: Status): string[] {
  const waiting = blockers
    .map((blocker) => ({
      ...blocker,
      names: items.filter((item) => item.blocker === blocker.key).map(({ name }) => name),
    }))
    .filter(({ names }) => names.length > 0)
    .sort((a, b) => Number(a.state === 'SKIPPED') - Number(b.state === 'SKIPPED') || b.names.length - a.names.length);
  if (waiting.length === 0) return [];
  const entries = waiting.map(
    ({ owner, state, names, reason }) =>
      `  ${owner} (${state}): ${someOf(names, MOST.names)}\n    ${oneLine(reason, MOST.width)}`,
  );
  const total = waiting.reduce((sum, { names }) => sum + names.length, 0);
  return [`Waiting: ${count(total, 'item')}`, ...capped(entries, MOST.blockers, '`stigwright blockers`')];
}

function rewindLines({ rewinds }: Status): string[] {
  if (rewinds.length === 0) return [];
  const each = rewinds.map(({ at, ms }) => `${duration(ms)} at ${clockTime(at).slice(-8, -3)}`);
  const total = rewinds.reduce((sum, { ms }) => sum + ms, 0);
  return [`Rewinds threw away ${duration(total)} of the target's own work: ${someOf(each, MOST.rewinds)}`];
}

function warningLines({ gates, blockers, warnings }: Status): string[] {
  const alarmed = new Set(blockers.filter(({ alarm }) => alarm).map(({ key }) => key));
  const warned = warnings.map(({ name, detail }) => `Warning from ${name}: ${oneLine(detail, MOST.width)}`);
  return [
    `Gates: ${amounts(countBy(gates, 'level'))}`,
    ...gates
      .filter(({ key, level }) => level !== 'PASS' && !alarmed.has(key))
      .map(({ level, title, reading }) => `  ${level} ${title}: ${reading}`),
    ...capped(warned, MOST.warnings, '`stigwright status --json`'),
  ];
}

export function digestText(status: Status): string {
  const ofRun = status.run === null ? [] : [fixedLines, waitingLines, rewindLines, warningLines];
  return [summaryLines, driftLines, answerLines, ...ofRun].flatMap((lines) => lines(status)).join('\n');
}

export function registerDigest(program: Command, host: Host): void {
  reporting(
    program,
    'digest',
    'say on one screen what drifted, what was fixed, what waits on whom, and the gates',
  ).action(async (options: Reporting) => {
    const target = await host.target();
    report(options, statusOf(target, await target.readState()), digestText);
  });
}
