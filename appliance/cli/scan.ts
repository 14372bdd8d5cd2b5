import type { Command } from 'commander';
import { givesStanding } from '../journal/fold/runs.js';
import { isOpen } from '../journal/state.js';
import { tally, verdicts } from '../journal/views.js';
import type { Parts } from '../loop/parts.js';
import { ratedSeverity, worstFirst } from '../standing/items.js';
import { summaryOf } from '../standing/standing.js';
import { CATS, standingLines } from '../standing/words.js';
import { count, oneLine } from '../support/text.js';
import { type ContentOptions, type Reporting, contentFlags, reporting, withContentOptions } from './flags.js';
import type { Host } from './host.js';
import { EXIT, columns, report } from './output.js';
import { stopSignal, catchUp, withParts } from './parts.js';
import { type Target, standingNow } from './target.js';
import { whileWaiting } from './waiting.js';

const ASIDE = "This is not the config's content, so the target's standing stays as its last scan left it:";

async function scanCommand(target: Target, parts: Parts, options: Reporting): Promise<void> {
  const { scan } = await import('../loop/scan.js');
  catchUp(target, parts);
  const { state } = parts.journal;
  const waiting = [...state.items.values()].filter((record) => record.state === 'AWAITING_PROOF');
  const survey = await whileWaiting(
    () => 'Scanning',
    () => scan(parts, stopSignal()),
  );

  const grades = new Map(survey.grading.grades.map((grade) => [grade.item, grade]));
  const items = survey.grading.items.map(({ id, name, title, severity }) => {
    const { verdict = 'not_checked', unmet = [] } = grades.get(id) ?? {};
    return { id, name, title, severity, verdict, unmet };
  });
  const rated = new Map(survey.grading.items.map((item) => [item.id, ratedSeverity(item, item.requirements)]));
  const rows = items
    .filter(isOpen)
    .map((item) => ({ ...item, severity: rated.get(item.id) ?? item.severity }))
    .sort(worstFirst)
    .map(({ severity, verdict, name, title }) => [CATS[severity], verdict, name, oneLine(title, 80)]);
  const proven = waiting.filter((record) => record.state === 'FIXED').length;
  const why = state.run?.deferred ? ` ${state.run.deferred}.` : '';
  const proof = `Of ${count(waiting.length, 'item')} that awaited proof, ${proven} are now FIXED.${why}`;
  const complaints = [...state.blockers.values()]
    .filter(({ key }) => key.startsWith('complaint:'))
    .map(({ key, reason, wake }) => ({ key, reason, wake }));
  const standing = summaryOf(standingNow(target, state));
  const lines = [
    rows.length > 0 && `${columns(rows)}\n`,
    `${survey.subject.label}: ${verdicts(survey).replace(/^none$/, 'no findings')}`,
    givesStanding(state, survey.subject) ? waiting.length > 0 && proof : ASIDE,
    ...standingLines(standing),
    ...complaints.map(({ reason, wake }) => oneLine(`Alarm: ${reason} ${wake}.`, 1000)),
  ];
  report(options, { subject: survey.subject, counts: tally(survey), items, standing, complaints }, () =>
    lines.filter(Boolean).join('\n'),
  );
  process.exitCode = rows.length + complaints.length > 0 ? EXIT.findingsOpen : EXIT.done;
}

export function registerScan(program: Command, host: Host): void {
  withContentOptions(reporting(program, 'scan', 'check everything and change nothing')).action(
    async (options: ContentOptions & Reporting) => {
      const target = await host.target();
      await withParts(target, contentFlags(options), (parts) => scanCommand(target, parts, options));
    },
  );
}
