import type { Command } from 'commander';
import { givesStanding } from '../journal/fold/runs.js';
import { isOpen } from '../journal/state.js';
import { tally } from '../journal/views.js';
import { summaryOf } from '../standing/standing.js';
import { standingLines } from '../standing/words.js';
import { count, oneLine } from '../support/text.js';
import { type ContentOptions, type Reporting, contentFlags, reporting, withContentOptions } from './flags.js';
import type { Host } from './host.js';
import { EXIT, columns, report } from './output.js';
import { stopSignal, catchUp, withParts } from './parts.js';
import { standingNow } from './target.js';
import { whileWaiting } from './waiting.js';
import { verdicts } from '../journal/views.js';

const ASIDE = "\nThis is not the config's content, so the target's standing stays as its last scan left it:";

export function registerScan(program: Command, host: Host): void {
  withContentOptions(reporting(program, 'scan', 'check everything and change nothing')).action(
    async (options: ContentOptions & Reporting) => {
      const { scan } = await import('../loop/scan.js');
      const target = await host.target();
      const [survey, proof, standing] = await withParts(target, contentFlags(options), async (parts) => {
        catchUp(target, parts);
        const { items, run } = parts.journal.state;
        const waiting = [...items.values()].filter(({ state }) => state === 'AWAITING_PROOF');
        const found = await whileWaiting(
          () => 'Scanning',
          () => scan(parts, stopSignal()),
        );
        const proven = waiting.filter(({ state }) => state === 'FIXED').length;
        const why = run?.deferred ? ` ${run.deferred}.` : '';
        return [
          found,
          !givesStanding(parts.journal.state, found.subject)
            ? ASIDE
            : waiting.length > 0
              ? `\nOf ${count(waiting.length, 'item')} that awaited proof, ${proven} are now FIXED.${why}`
              : '',
          summaryOf(standingNow(target, parts.journal.state)),
        ] as const;
      });
      const grades = new Map(survey.grading.grades.map((grade) => [grade.item, grade]));
      const items = survey.grading.items.map(({ id, name, title, severity }) => {
        const { verdict = 'not_checked', unmet = [] } = grades.get(id) ?? {};
        return { id, name, title, severity, verdict, unmet };
      });
      const open = items.filter(isOpen);
      const rows = open.map(({ verdict, severity, name, title }) => [verdict, severity, name, oneLine(title, 80)]);
      report(options, { subject: survey.subject, counts: tally(survey), items, standing }, () =>
        `${columns(rows)}\n\n${survey.subject.label}: ${verdicts(survey).replace(/^none$/, 'no findings')}${proof}\n${standingLines(standing).join('\n')}`.trimStart(),
      );
      process.exitCode = open.length > 0 ? EXIT.findingsOpen : EXIT.done;
    },
  );
}
