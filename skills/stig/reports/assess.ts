import { type RuleStanding, DUE_DAYS, Refusal, answerText, evidenceText, groupBy } from '../../../appliance/sdk.js';
import { appliesEverywhere } from './manual/exemptions.js';
import { otherRevision, unique, withoutRevision } from '../scap/content/ids.js';
import { mergeVerdicts } from '../scap/content/results.js';
import type { RuleResult } from '../scap/content/types.js';
import { sameHost } from './asset.js';
import { controlOf } from './controls.js';
import { scanDetails, statusOf, waiverText } from './details.js';
import { paragraphs } from './text.js';
import type { Assessment, Finding, Manual, Outcome, Requirement, Scan } from './types.js';

export interface Sources {
  manual?: Manual;
  scans: Scan[];
  /** From `readCciList`. DISA's files name no control, only CCIs. */
  cciControls?: Map<string, string>;
  marking?: string;
  dueDays?: number[];
  /** The evidence and answer for a rule that the scanner does not settle. */
  rulingOn?: (requirement: Requirement, outcomes: Outcome[]) => RuleStanding | undefined;
  /** Why the results may mislead. They lead each finding's details. */
  alerts?: string[];
  /** Stands for the time of the scan where there is none. */
  now: Date;
}

/** What one scan says of one requirement. */
interface Reading {
  scan: Scan;
  outcomes: Outcome[];
  verdict: RuleResult;
}

/** Results that carry no STIG ID, as `oscap --stig-viewer` writes them, match by SV- number. */
function keysOf({ stigIds, svIds }: Outcome): string[] {
  return stigIds.length > 0 ? stigIds : svIds.map(withoutRevision);
}

/** Finds what a scan says of a requirement. Without a manual, each requirement is one of the content's rules. */
function finder({ outcomes }: Scan, manual: Manual | undefined): (requirement: Requirement) => Outcome[] {
  const index = groupBy(outcomes, manual ? keysOf : ({ id }) => id);
  return ({ stigId, ruleId }) =>
    (manual ? [stigId.toUpperCase(), withoutRevision(ruleId)] : [ruleId]).flatMap((key) => index.get(key) ?? []);
}

function ownRequirement(outcome: Outcome): Requirement {
  const { id, shortId, title, severity, description, fixText, ccis, stigIds, vulnIds } = outcome;
  const absent = {
    groupTitle: '',
    weight: '10.0',
    checkText: '',
    checkRef: { name: '', href: '' },
    legacyIds: [],
    tagged: '',
  };
  const ids = { ruleId: id, stigId: stigIds.join(' '), vulnId: vulnIds.join(' ') };
  return { ...absent, ...ids, title: title || shortId, severity, discussion: description, fixText, ccis };
}

function readingOf(scan: Scan, outcomes: Outcome[]): Reading[] {
  if (outcomes.length === 0) return [];
  // Where a tailoring left out a part of the requirement, the parts that pass do not settle it.
  const partly = outcomes.some(({ verdict }) => verdict !== 'notselected');
  const verdicts = outcomes.map(({ verdict }) => (partly && verdict === 'notselected' ? 'notchecked' : verdict));
  return [{ scan, outcomes, verdict: mergeVerdicts(verdicts) }];
}

function decisive(readings: Reading[]): Reading[] {
  return readings.filter(({ verdict }) => statusOf(verdict) !== 'not_reviewed');
}

/** The newest that settles the requirement; of two from the same moment, a failure. */
function prevailing(readings: Reading[]): Reading | undefined {
  const rank = ({ scan, verdict }: Reading): number => 2 * Date.parse(scan.time) + Number(verdict === 'fail');
  const newestFirst = readings.toSorted((a, b) => rank(b) - rank(a));
  return decisive(newestFirst)[0] ?? newestFirst[0];
}

function rulingText(ruling: RuleStanding): string {
  const { question, duty, answer } = ruling;
  const owed = duty && `Owner: ${duty.owner}\nReason: ${duty.reason}`;
  const confirmed = answer
    ? "The check text's own commands print what it asks for, and a person's answer outranks them."
    : "The check text's own commands confirm it.";
  return paragraphs([owed, question?.confirmed ? confirmed : undefined, evidenceText(ruling)]);
}

function findingOf(
  requirement: Requirement,
  reading: Reading | undefined,
  newest: Scan | undefined,
  sources: Sources,
): Finding {
  const { outcomes = [], verdict: scanned = 'notchecked', scan = newest } = reading ?? {};
  const listed = requirement.ccis.flatMap((cci) => sources.cciControls?.get(cci) ?? []);
  const cited = outcomes.flatMap(({ nist }) => nist).flatMap((reference) => controlOf(reference) ?? []);
  const revision = otherRevision(requirement.ruleId, outcomes);
  const ruling = scanned === 'fail' ? undefined : sources.rulingOn?.(requirement, outcomes);
  const doubted = scanned === 'pass' && (revision ?? ruling);
  const unexempt = scanned === 'notapplicable' && appliesEverywhere(requirement.checkText);
  const verdict =
    ruling?.question?.confirmed && ruling.status !== 'not_reviewed'
      ? 'pass'
      : doubted || unexempt
        ? 'notchecked'
        : scanned;
  const note = paragraphs([
    sources.alerts?.join('\n'),
    revision && `The check was written for ${revision}, another release of this rule.`,
    unexempt ? 'The scanner passes over it, and the manual grants no exemption.' : undefined,
    ruling && rulingText(ruling),
  ]);
  return {
    requirement,
    verdict,
    outcomes,
    time: scan?.time ?? sources.now.toISOString(),
    controls: unique(listed.length > 0 ? listed : cited),
    status: ruling?.status ?? statusOf(verdict),
    details: scan && (reading ?? ruling) ? scanDetails(scan, verdict, outcomes, note) : '',
    comments: paragraphs([...outcomes.map(waiverText), ruling?.answer && answerText(ruling.answer)]),
    ...(ruling?.answer && { answer: ruling.answer }),
  };
}

function mismatches(manual: Manual, scan: Scan, { rulingOn }: Sources): string[] {
  const find = finder(scan, manual);
  const matched = new Set(manual.requirements.flatMap(find));
  const stray = scan.outcomes.filter((outcome) => !matched.has(outcome));
  if (stray.length === scan.outcomes.length) {
    const unnamed = stray.every(({ stigIds, svIds }) => stigIds.length + svIds.length === 0);
    throw new Refusal(
      `No result in ${scan.source} is for a rule of ${manual.title}.`,
      unnamed
        ? 'They name no STIG ID: give results that embed their benchmark (oscap --results-arf or --results), or those of --stig-viewer.'
        : 'Give the manual STIG of the product that was scanned.',
    );
  }
  const revised = manual.requirements.filter((one) => {
    const outcomes = find(one);
    return (
      otherRevision(one.ruleId, outcomes) &&
      !outcomes.some(({ verdict }) => verdict === 'fail') &&
      !rulingOn?.(one, outcomes)
    );
  });
  const lost = stray
    .filter(({ verdict }) => verdict !== 'notselected')
    .map(({ shortId, verdict }) => `${shortId} (${verdict})`);
  const release = `version ${manual.version}, ${manual.releaseInfo}`;
  return [
    revised.length > 0 &&
      `${scan.source} is for another release than the manual (${release}): ${revised.length} rules differ in revision, and a pass of one is Not Reviewed until it is confirmed. A scan tries that where stig.content.manual is set.`,
    lost.length > 0 &&
      `${scan.source} has ${lost.length} results for rules that the manual lacks, which are left out: ${lost.join(', ')}`,
  ].filter((warning) => warning !== false);
}

function newestOf(scans: Scan[]): Scan | undefined {
  const newest = scans.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time)).at(-1);
  const other = newest && scans.find(({ host }) => !sameHost(host, newest.host));
  if (!other) return newest;
  throw new Refusal(
    `${other.source} is from ${other.host.name}, and ${newest.source} from ${newest.host.name}.`,
    'A checklist is about one host: make one for each.',
  );
}

/** Lays scans over a manual STIG by STIG ID. */
export function assess(sources: Sources): Assessment {
  const { manual, scans, marking, now, dueDays = DUE_DAYS } = sources;
  const newest = newestOf(scans);
  const time = newest?.time ?? now.toISOString();
  const warnings = manual ? scans.flatMap((scan) => mismatches(manual, scan, sources)) : [];
  const own = new Map(scans.flatMap(({ outcomes }) => outcomes).map((outcome) => [outcome.id, outcome]));
  const indexed = scans.map((scan) => ({ scan, find: finder(scan, manual) }));
  const findings = (manual?.requirements ?? [...own.values()].map(ownRequirement)).map((requirement) => {
    const readings = indexed.flatMap(({ scan, find }) => readingOf(scan, find(requirement)));
    const reading = prevailing(readings);
    if (decisive(readings).some(({ verdict }) => verdict !== reading?.verdict)) {
      warnings.push(
        `The scans disagree on ${requirement.stigId}: ${reading?.verdict}, from ${reading?.scan.source}, stands.`,
      );
    }
    return findingOf(requirement, reading, newest, sources);
  });
  const { host = { name: '' }, scanner = 'none', benchmark = { id: '', version: '' } } = newest ?? {};
  return { host, time, scanner, benchmark, manual, marking, dueDays, findings, warnings };
}
