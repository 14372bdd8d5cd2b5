import { type Command, InvalidArgumentError } from 'commander';
import { basename } from 'node:path';
import { Refusal } from '../errors.js';
import type { Report, ReportRequest } from '../evidence/report.js';
import { FORCE, formatFor, kindOfReport, lacksReceipt, saveReport } from '../evidence/save.js';
import { scores } from '../evidence/summary.js';
import { hasJournal } from '../journal/lost.js';
import { summaryOf } from '../standing/standing.js';
import { standingLines } from '../standing/words.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { note, report } from './output.js';
import { loadSkill } from './skills.js';
import { type Target, withJournalIn } from './target.js';

type Options = Reporting & { format?: string; run?: number; output: string; force?: boolean } & Record<string, unknown>;

const ARCHIVE = /\.(tar\.gz|tgz)$/i;

/** The ending of a file's name, by format. */
async function endings(target: Target): Promise<Record<string, string>> {
  const { reporter } = await loadSkill(target.located);
  return { html: 'html', ...reporter?.formats, bundle: 'tar.gz' };
}

export async function reportFormats(target: Target): Promise<string[]> {
  return Object.keys(await endings(target));
}

async function makeReport(target: Target, request: ReportRequest): Promise<Report> {
  const formats = await reportFormats(target);
  if (!formats.includes(request.format)) {
    throw new Refusal(`The skill ${target.skill} has no report "${request.format}".`, `Use ${formats.join(', ')}.`);
  }
  if (!hasJournal(target.home)) {
    throw new Refusal(`There has been no scan of the target "${target.name}".`, 'Begin with `stigwright scan`.');
  }
  const [{ writeReport }, { reporter }] = await Promise.all([
    import('../evidence/report.js'),
    loadSkill(target.located),
  ]);
  const { config, name, table, rehearsal } = target;
  return withJournalIn(target.home, true, (journal) =>
    writeReport({ journal, reporter, config, target: name, table, rehearsal }, request),
  );
}

async function asOneFile({ content }: Report, folder: string): Promise<Buffer> {
  return Buffer.isBuffer(content) ? content : (await import('../evidence/bundle.js')).archive(content, folder);
}

/** A report as one file, for a download. A bundle comes as a gzipped tar. */
export async function reportFile(
  target: Target,
  request: ReportRequest,
): Promise<{ fileName: string; body: Buffer; warnings: string[] }> {
  const made = await makeReport(target, request);
  const fileName = Buffer.isBuffer(made.content) ? made.name : `${made.name}.tar.gz`;
  return { fileName, body: await asOneFile(made, made.name), warnings: [...made.record.alerts, ...made.warnings] };
}

/** For a file of which there is no receipt, since another account or release wrote it. */
async function isUntouched(target: Target, file: string, format: string, fresh: Report['content']): Promise<boolean> {
  if (format === 'html' || format === 'bundle')
    return (await import('../evidence/unchanged.js')).isUnchangedReport(file, format);
  const skill = await loadSkill(target.located);
  return Buffer.isBuffer(fresh) && (await skill.isUntouched?.(file, fresh)) === true;
}

async function reportCommand(target: Target, options: Options): Promise<void> {
  const { output, run } = options;
  const format = formatFor(output, options.format, await endings(target));
  const made = await makeReport(target, { format, run, options });
  const content = ARCHIVE.test(output) ? await asOneFile(made, basename(output).replace(ARCHIVE, '')) : made.content;
  const force = options.force ?? (lacksReceipt(output) && (await isUntouched(target, output, format, content)));
  saveReport(output, content, made.inputs, {
    force,
    kind: kindOfReport(!!target.rehearsal, !!options.carry),
    config: target.config,
  });

  const { record, warnings, signer } = made;
  const { alerts, chain } = record;
  const { before, after } = scores(record.standings);
  for (const warning of warnings) note(`Warning: ${warning}`);
  for (const alert of alerts) note(`WARNING, ${alert}`);
  report(
    options,
    {
      output,
      format,
      run: record.run.id || null,
      before,
      after,
      standing: summaryOf(record.target),
      alerts,
      warnings,
      chain,
      signer,
    },
    () =>
      [
        `Wrote ${output}: ${record.run.id ? `run ${record.run.id} on` : 'the baseline of'} ${record.run.subject.label}. Of the scanner's checks, ${after.pass} pass and ${after.open} do not.`,
        ...(record.survey ? standingLines(record.target) : []),
        ...(signer ? [`Signed with the key ${signer}`, `Chain head ${chain.head} (entry ${chain.entries})`] : []),
        ...(signer ? ['Record both somewhere that this appliance cannot change.'] : []),
      ].join('\n'),
  );
}

function parseRun(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a run's number, counted from 1.");
  return Number(text);
}

export function registerReport(program: Command, host: Host): void {
  reporting(program, 'report', 'write the evidence of the latest run, or before any run the baseline scan')
    .option('--format <format>', "html, bundle or one of the skill's (default: by the output's name)")
    .option('--run <number>', 'an earlier run, in place of the latest', parseRun)
    .requiredOption('-o, --output <path>', 'the file to write; for a bundle, a new folder or a .tar.gz')
    .option(...FORCE)
    .action(async (options: Options) => reportCommand(await host.target(), options));
}
