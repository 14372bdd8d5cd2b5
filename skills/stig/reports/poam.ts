import { SEVERITIES, dayOf } from '../../../appliance/sdk.js';
import { shortId } from '../scap/content/ids.js';
import { assetOf } from './asset.js';
import { splitDetails, waiverText } from './details.js';
import { clip, paragraphs } from './text.js';
import type { Assessment, Finding } from './types.js';

/** What eMASS takes in a field of text, and in the one for resources. */
const MAX_TEXT = 2000;
const MAX_RESOURCES = 250;
const CATEGORY = { high: 'CAT I', medium: 'CAT II', low: 'CAT III', unknown: '' };
const COLUMNS = [
  'Control',
  'CCI',
  'Security Check',
  'Severity',
  'Description',
  'Mitigation',
  'Resources Required',
  'Milestone',
  'Scheduled Completion Date',
  'Device',
];

/** An apostrophe keeps a spreadsheet from running the cell, whatever blank or full-width sign leads it. */
function cell(text: string, limit = MAX_TEXT): string {
  const guard = /^[\s\p{Cf}]*[=+\-@＝＋－＠]/u.test(text) ? "'" : '';
  return `"${clip(guard + text, limit).replaceAll('"', '""')}"`;
}

/** The days of its CAT from when it was found, unless someone has committed to a waiver's day. */
function dueDay({ requirement, override, outcomes, time, answer }: Finding, dueDays: number[]): string {
  const waived = outcomes.flatMap(({ waiver }) => waiver?.expires ?? []).sort()[0];
  const [found = answer?.answered ?? time] = outcomes
    .flatMap(({ verdict, since }) => (verdict === 'fail' && since) || [])
    .sort();
  const days = dueDays[SEVERITIES.indexOf(override?.severity ?? requirement.severity)] ?? dueDays[1] ?? 0;
  return waived ?? dayOf(Date.parse(found) + days * 86_400_000);
}

/** Only a waiver and a lowered severity say why a risk can be borne. A comment on a finding says what is wrong. */
export const mitigationOf = ({ outcomes, override }: Finding): string =>
  paragraphs([...outcomes.map(waiverText), override?.reason]);

function remarksOf({ comments, outcomes }: Finding): string {
  return outcomes.reduce((rest, outcome) => rest.replace(waiverText(outcome) ?? '', ''), comments).trim();
}

function row(finding: Finding, { host, dueDays, notice }: Assessment): string[] {
  const { requirement, controls, outcomes, override, details } = finding;
  const { ccis, stigId, vulnId, ruleId, severity, title, fixText } = requirement;
  const owed = outcomes.flatMap(({ open }) => open ?? []);
  const owners = [...owed, ...outcomes.flatMap(({ waiver }) => waiver ?? [])].map(({ owner }) => owner);
  const failing = outcomes.filter(({ verdict }) => verdict === 'fail');
  const found = failing.flatMap(({ unmet, details: said }) => unmet ?? said ?? []);
  // What an operator must type is nothing to an authorising official.
  const reasons = owed.map(({ reason }) => reason).filter((reason) => !reason.includes('`'));
  return [
    cell(controls.join(', ')),
    cell(ccis.join(', ')),
    cell([...new Set([stigId, vulnId, shortId(ruleId)])].filter(Boolean).join(', ')),
    cell(CATEGORY[override?.severity ?? severity]),
    cell(paragraphs([notice, title, remarksOf(finding), splitDetails(details).written, ...found, ...reasons])),
    cell(mitigationOf(finding) || '[To be completed: what lessens the risk until this is fixed.]'),
    cell(paragraphs(owners) || '[To be completed: who will fix it.]', MAX_RESOURCES),
    cell(fixText || `Bring the system into line with: ${title}`),
    cell(dueDay(finding, dueDays)),
    cell(assetOf(host).name),
  ];
}

/** A row for each open finding. The byte-order mark makes Excel read it as UTF-8. */
export function writePoam(assessment: Assessment): string {
  const rows = assessment.findings.filter(({ status }) => status === 'open').map((finding) => row(finding, assessment));
  return `\ufeff${[COLUMNS.map((name) => cell(name)), ...rows].map((cells) => `${cells.join(',')}\r\n`).join('')}`;
}
