import type { Command } from 'commander';
import { basename } from 'node:path';
import { stringify } from 'yaml';
import { Refusal } from '../errors.js';
import type { Imported } from '../evidence/reporter.js';
import { FORCE, formatFor, saveReport } from '../evidence/save.js';
import { type Answer, answerSchema, daySchema, scopeOf } from '../journal/answer.js';
import { type Desk, giveAnswer } from '../standing/answering.js';
import { answersIn, parseEntries, readAnswers, readYaml } from '../standing/answers-file.js';
import { attestationsIn } from '../standing/attestations.js';
import { importAnswers } from '../standing/importing.js';
import { type RuleStanding, summaryOf } from '../standing/standing.js';
import { CATS, RULE_STATUSES, answerText, standingLines } from '../standing/words.js';
import { DAY, dayOf } from '../support/clock.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, existingFile, reporting } from './flags.js';
import type { Host } from './host.js';
import { columns, note, report } from './output.js';
import { operator } from './parts.js';
import { loadSkill } from './skills.js';
import { type Target, standingNow } from './target.js';
import { someOf } from '../support/words.js';

/** A STIG is released each quarter. */
const USUAL_DAYS = 90;

type Given = Reporting & { author?: string; expires?: string; answered?: string; host?: string; allTargets?: boolean };

function atDesk<T>(target: Target, work: (desk: Desk) => Promise<T>): Promise<T> {
  return target.withJournal((journal) => work({ file: target.config.answers, target: target.name, journal }));
}

function rowOf({ id, severity, status, question, answer, duty }: RuleStanding): string[] {
  const said =
    duty?.reason ??
    (answer
      ? `${answer.author}, until ${answer.expires}: ${answer.comment}`
      : question?.confirmed
        ? 'Confirmed by its commands'
        : '');
  return [RULE_STATUSES[status], id, CATS[severity], oneLine(said, 90)];
}

/** What the target is called in a checklist that is about it. */
async function hostNames(target: Target, { host }: Given): Promise<string[]> {
  const { label, facts } = (await target.readState()).survey?.subject ?? {};
  return [host, target.name, label, facts?.host, facts?.address].filter((name) => name !== undefined);
}

async function readImport(target: Target, file: string, given: Given): Promise<Imported & { answers: Answer[] }> {
  const scope = given.allTargets ? undefined : target.name;
  const foreign = await (await loadSkill(target.located)).reporter?.readAnswers?.(file, await hostNames(target, given));
  if (!foreign) {
    const yaml = readYaml(file);
    if (typeof yaml.data !== 'object')
      throw new Refusal(
        `${file} holds no answers.`,
        "Give a checklist, SAF's attestations, an answer file of Evaluate-STIG or an export.",
      );
    const answers = Array.isArray(yaml.data)
      ? attestationsIn(yaml.data, file).map((one) => ({ ...one, target: scope }))
      : answersIn(yaml, file).map((one) => ({ answered: dayIn(given), ...one }));
    return { answers, left: yaml.cuts };
  }
  const { author = `${operator()}, from ${basename(file)}`, expires = dayOf(Date.now() + USUAL_DAYS * DAY) } = given;
  const names = new Map(target.config.targets.map(({ name }) => [scopeOf({ target: name }), name]));
  const isKnown = (one: Pick<Answer, 'target'>): boolean => !one.target || names.has(scopeOf(one));
  const strangers = foreign.answers
    .filter((one) => !isKnown(one))
    .map((one) => `${one.rule}: it is for ${one.target}, which is no target here`);
  const whole = foreign.answers
    .filter(isKnown)
    .map((one) => ({ author, expires, answered: dayIn(given), ...one, target: names.get(scopeOf(one)) ?? scope }));
  return {
    ...foreign,
    answers: parseEntries(answerSchema.array(), whole, file),
    left: [...foreign.left, ...strangers],
  };
}

function dayIn({ answered }: Given): string | undefined {
  return parseEntries(daySchema.optional(), answered, '--answered');
}

function registerImport(answers: Command, host: Host): void {
  reporting(answers, 'import <file>', "take in answers: MITRE SAF's, a checklist's, Evaluate-STIG's or an export")
    .option('--expires <day>', `for answers that have no expiry (default: in ${USUAL_DAYS} days)`)
    .option('--author <name>', 'for answers that name none (default: you, and the file)')
    .option('--answered <day>', 'for answers that have no date, so that they can replace older ones')
    .option('--host <name>', 'what the checklist calls this target, where that is not its host name')
    .option('--all-targets', 'for answers that name no target')
    .action(async (file: string, options: Given) => {
      const target = await host.target();
      const { repeated = [], ...read } = await readImport(target, existingFile('answers import', file), options);
      const { taken, unchanged, unused, woken, ...merged } = await atDesk(target, (desk) =>
        importAnswers(desk, read.answers, operator()),
      );
      const left = [...read.left, ...merged.left];
      for (const why of left) note(`Not taken: ${oneLine(why)}.`);
      if (repeated.length > 0)
        note(`Not taken, since they only repeat a scan of ours: ${oneLine(repeated.join(', '))}.`);
      for (const why of woken) note(`Taken, but it does not hold: ${oneLine(why)}.`);
      report(options, { imported: taken, unchanged, unused, woken, left, repeated }, () =>
        [
          `Imported ${count(taken, 'answer')} into ${target.config.answers}.`,
          ...(unchanged > 0 ? [`It had ${count(unchanged, 'answer')} of these already.`] : []),
          ...(unused.length > 0
            ? [`These set no status, since no scan has left their rule to a person: ${oneLine(someOf(unused, 10))}.`]
            : []),
        ].join('\n'),
      );
    });
}

export function registerAnswers(program: Command, host: Host): void {
  reporting(program, 'answer <rule>', 'give the status of a rule that no scanner settles')
    .requiredOption('--status <status>', 'not_a_finding, open or not_applicable')
    .requiredOption('--comment <text>', 'what you found, for the auditor')
    .requiredOption('--expires <day>', 'the last day on which it holds, such as 2027-03-31')
    .option('--author <name>', 'who says so (default: you)')
    .option('--all-targets', 'for every target whose evidence is the same')
    .action(async (rule: string, options: Given & { status: string; comment: string; expires: string }) => {
      const { status, comment, expires, allTargets, author = operator() } = options;
      const reply = { rule, status, comment, expires, allTargets, author };
      const { id, answer } = await atDesk(await host.target(), (desk) => giveAnswer(desk, reply, operator()));
      report(options, { rule: id, answer }, () =>
        oneLine(`${id}: ${answer ? answerText(answer) : 'its commands confirm it already'}`),
      );
    });

  const answers = program
    .command('answers')
    .description('list the rules that need a person, or import or export answers');
  answers
    .command('list', { isDefault: true })
    .description('list those rules, each with its answer')
    .option('--json', 'print JSON, with the evidence')
    .action(async (options: Reporting) => {
      const target = await host.target();
      const standing = standingNow(target, await target.readState());
      const rules = standing.rules.filter(({ question }) => question);
      report(options, { file: target.config.answers, standing: summaryOf(standing), rules }, () =>
        rules.length === 0
          ? standing.scannedAt
            ? 'The scanner settles every rule.'
            : 'There has been no scan. `scan` gathers the evidence.'
          : [
              columns([['STATUS', 'RULE', 'CAT', 'WHY'], ...rules.map(rowOf)]),
              '',
              ...standingLines(standing),
              '`explain RULE` shows the evidence.',
            ].join('\n'),
      );
    });
  registerImport(answers, host);
  reporting(answers, 'export', 'write the answers of all targets to a file, for another appliance')
    .requiredOption('-o, --output <file>', 'the file to write, as .yaml or .json')
    .option(...FORCE)
    .action(async (options: Reporting & { output: string; force?: boolean }) => {
      const { output, force } = options;
      const config = await host.config();
      const file = { version: 1, answers: readAnswers(config.answers) };
      const json = formatFor(output.replace(/\.yml$/i, '.yaml'), undefined, { yaml: 'yaml', json: 'json' }) === 'json';
      const text = json ? `${JSON.stringify(file, null, 2)}\n` : stringify(file, { lineWidth: 0 });
      saveReport(output, Buffer.from(text), [], { kind: 'export of answers', force, config });
      report(
        options,
        { output, answers: file.answers.length },
        () => `Wrote ${count(file.answers.length, 'answer')} to ${output}.`,
      );
    });
}
