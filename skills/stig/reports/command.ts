import { Option, type Command } from 'commander';
import {
  type Reporting,
  FORCE,
  formatFor,
  kindOfReport,
  lacksReceipt,
  note,
  report,
  saveReport,
} from '../../../appliance/sdk.js';
import { reviewText } from './carry.js';
import { CKL_STATUS } from './checklist.js';
import { readCciList } from './controls.js';
import { ENDINGS } from './endings.js';
import { warningsFor, WRITERS, type Format } from './formats.js';
import { type Flags, gather } from './gather.js';
import { readScan } from './scan.js';
import { oneLine } from './text.js';
import type { Scan } from './types.js';
import { isUntouchedChecklist } from './untouched.js';

interface Options extends Flags, Reporting {
  results?: string[];
  cci?: string;
  marking?: string;
  format?: Format;
  output: string;
  force?: boolean;
}

async function checklist(options: Options): Promise<void> {
  const { output } = options;
  const format = formatFor(output, options.format, ENDINGS) as Format;
  const scans: Scan[] = [];
  for (const file of options.results ?? []) scans.push(await readScan(file));
  const cciControls = options.cci ? await readCciList(options.cci) : undefined;
  const { assessment, carried, review } = await gather(options, { scans, cciControls, marking: options.marking });
  // Answers that are not carried exist only in the old checklist, so no input is ever written over.
  const inputs = [options.manual, options.results, options.carry, options.cci].flatMap((file) => file ?? []);
  const data = Buffer.from(WRITERS[format](assessment));
  const force = options.force ?? (lacksReceipt(output) && (await isUntouchedChecklist(output, data)));
  saveReport(output, data, inputs, { force, kind: kindOfReport(false, !!options.carry) });
  const { findings } = assessment;
  const counts = Object.keys(CKL_STATUS).map(
    (status) => [status, findings.filter((finding) => finding.status === status).length] as const,
  );
  const warnings = warningsFor(format, assessment);
  const statuses = Object.fromEntries(counts);
  report(options, { output, format, rules: findings.length, statuses, carried, review, warnings }, () => {
    for (const warning of warnings) note(`Warning: ${oneLine(warning)}`);
    const inWords = counts.map(([status, count]) => `${count} ${status.replaceAll('_', ' ')}`);
    return [
      `Wrote ${output}: ${findings.length} rules; ${inWords.join(', ')}.`,
      ...(options.carry ? [`Answers carried: ${carried}. To review: ${review.length}.`] : []),
      ...review.map((one) => `  ${oneLine(reviewText(one))}`),
    ].join('\n');
  });
}

export function registerChecklist(program: Command): void {
  program
    .command('checklist')
    .description("build a checklist from DISA's manual STIG, scan results and older answers; needs no VM or config")
    .requiredOption('--manual <file>', "DISA's STIG zip, or the manual XCCDF in it")
    .option(
      '--results <file>',
      'ARF or XCCDF results from OpenSCAP or SCC; may be repeated',
      (file: string, files: string[] = []) => [...files, file],
    )
    .option('--carry <file>', 'an older CKL or CKLB, whose answers are kept where the check text is unchanged')
    .addOption(new Option('--format <format>', "without it, by the output's name").choices(Object.keys(WRITERS)))
    .option('--cci <file>', "DISA's CCI list, for the NIST controls of oscal and poam")
    .option('--host <name>', "the host's name, in place of the one in the results")
    .option('--marking <text>', 'the classification marking')
    .requiredOption('-o, --output <file>', 'the file to write')
    .option(...FORCE)
    .option('--json', 'print the summary as JSON')
    .action((_options: unknown, command: Command) => checklist(command.optsWithGlobals<Options>()));
}
