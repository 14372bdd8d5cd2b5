import type { Command } from 'commander';
import { basename } from 'node:path';
import { isSeq, stringify } from 'yaml';
import { formatFor, saveReport } from '../evidence/save.js';
import { type Answer, answerSchema, keyOf } from '../standing/answer.js';
import { type Desk, addAnswers, giveAnswer } from '../standing/answering.js';
import { answersIn, parseEntries, readAnswers, readYaml } from '../standing/answers-file.js';
import { attestationsIn } from '../standing/attestations.js';
import { type RuleStanding, namesOf, summaryOf } from '../standing/standing.js';
import { CATS, RULE_STATUSES, answerText, standingLines } from '../standing/words.js';
import { dayOf } from '../support/clock.js';
import { groupBy } from '../support/group.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, existingFile, reporting } from './flags.js';
import type { Host } from './host.js';
import { columns, note, report } from './output.js';
import { operator } from './parts.js';
import { loadSkill } from './skills.js';
import { type Target, standingNow } from './target.js';
import { someOf } from './words.js';

/** A STIG is released each quarter. */
const USUAL_DAYS = 90;

type Given = Reporting & { author?: string; expires?: string; allTargets?: boolean };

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

async function readImport(target: Target, file: string, given: Given): Promise<{ answers: Answer[]; left: string[] }> {
  const scope = given.allTargets ? undefined : target.name;
  const foreign = await (await loadSkill(target.located)).reporter?.readAnswers?.(file);
  if (!foreign) {
    const document = readYaml(file);
    const attested = isSeq(document.contents) && attestationsIn(document.toJS(), file);
    return {
      answers: attested ? attested.map((one) => ({ ...one, target: scope })) : answersIn(document, file),
      left: [],
    };
  }
  const { author = `${operator()}, from ${basename(file)}`, expires = dayOf(Date.now() + USUAL_DAYS * 86_400_000) } =
    given;
  const names = new Map(target.config.targets.map(({ name }) => [name.toLowerCase(), name]));
  const known = foreign.answers.filter((one) => !one.target || names.has(one.target.toLowerCase()));
  const strangers = foreign.answers
    .filter((one) => !known.includes(one))
    .map((one) => `${one.rule}: it is for ${one.target}, which is no target here`);
  const whole = known.map((one) => ({
    author,
    expires,
    ...one,
    target: names.get(one.target?.toLowerCase() ?? '') ?? scope,
  }));
  return { answers: parseEntries(answerSchema.array(), whole, file), left: [...foreign.left, ...strangers] };
}

/** Of several answers to one rule in one file, a finding is the one that must not be lost. */
function oneEach(answers: Answer[]): { kept: Answer[]; left: string[] } {
  const groups = [...groupBy(answers, ({ rule, target }) => `${keyOf(rule)} ${target}`).values()];
  const kept = groups.flatMap((own) => own.find(({ status }) => status === 'open') ?? own.at(-1) ?? []);
  const chosen = new Set(kept);
  return {
    kept,
    left: answers
      .filter((one) => !chosen.has(one))
      .map(({ rule, comment }) => `${rule}: a second answer, "${oneLine(comment, 80)}"`),
  };
}

function registerImport(answers: Command, host: Host): void {
  reporting(answers, 'import <file>', "take in answers: MITRE SAF's, a checklist's, Evaluate-STIG's or an export")
    .option('--expires <day>', `for answers that have no expiry (default: in ${USUAL_DAYS} days)`)
    .option('--author <name>', 'for answers that name none (default: you, and the file)')
    .option('--all-targets', 'for answers that name no target')
    .action(async (file: string, options: Given) => {
      const target = await host.target();
      const read = await readImport(target, existingFile('answers import', file), options);
      const { kept, left: twice } = oneEach(read.answers);
      const { rules } = await atDesk(target, (desk) => addAnswers(desk, kept, operator()));
      const asked = groupBy(
        rules.filter(({ question }) => question),
        namesOf,
      );
      const rulesOf = ({ rule }: Answer): RuleStanding[] => asked.get(keyOf(rule)) ?? [];
      const unused = kept.filter((one) => rulesOf(one).length === 0).map(({ rule }) => rule);
      const woken = kept
        .flatMap(rulesOf)
        .flatMap(({ id, answer }) => (answer?.woken ? `${id}: it ${answer.woken}` : []));
      const left = [...read.left, ...twice];
      for (const why of left) note(`Not taken: ${oneLine(why)}.`);
      for (const why of woken) note(`Taken, but it does not hold: ${oneLine(why)}.`);
      report(options, { imported: kept.length, unused, woken, left }, () =>
        [
          `Imported ${count(kept.length, 'answer')} into ${target.config.answers}.`,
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
    .action(async (options: Reporting & { output: string }) => {
      const { output } = options;
      const config = await host.config();
      const file = { version: 1, answers: readAnswers(config.answers) };
      const json = formatFor(output.replace(/\.yml$/i, '.yaml'), undefined, { yaml: 'yaml', json: 'json' }) === 'json';
      saveReport(output, Buffer.from(json ? `${JSON.stringify(file, null, 2)}\n` : stringify(file, { lineWidth: 0 })), [
        config.file,
        config.answers,
      ]);
      report(
        options,
        { output, answers: file.answers.length },
        () => `Wrote ${count(file.answers.length, 'answer')} to ${output}.`,
      );
    });
}
