import { digestOfText } from '../../../appliance/sdk.js';
import type { RuleResult } from '../scap/content/types.js';
import { clip, MAX_FIELD, oneLine, paragraphs, printable } from './text.js';
import type { Answer, Outcome, Scan, Status } from './types.js';

const END = 'End of scan result.';
const HEADER = /^Tool: .*\nTime: (.*)\nResult: (\w+)$(?:\nSeal: ([\da-f]{8})$)?/gm;
const SCANNERS_LINE =
  /^\S+: (?:pass|fail|error|unknown|fixed|informational|not(?:applicable|checked|selected))$|^The check was written for \S+, another release of this rule\.$/;

export const VERDICTS: Record<Status, RuleResult> = {
  open: 'fail',
  not_a_finding: 'pass',
  not_applicable: 'notapplicable',
  not_reviewed: 'notchecked',
};

export function statusOf(verdict: string): Status {
  return (Object.keys(VERDICTS) as Status[]).find((status) => VERDICTS[status] === verdict) ?? 'not_reviewed';
}

export function waiverText({ waiver }: Outcome): string | undefined {
  return waiver && `Waived by ${waiver.owner} until ${waiver.expires}: ${waiver.reason}`;
}

function outcomeText({ shortId, verdict, details, open }: Outcome, room: number): string {
  const owed = open && `Owner: ${open.owner}\nReason: ${open.reason}\nTaken up again when: ${open.wake}`;
  return clip([`${shortId}: ${verdict}`, owed, details].filter(Boolean).join('\n'), room);
}

const seal = (text: string): string => digestOfText(printable(text)).slice(0, 8);

function block(header: string, body: string): string {
  // Nothing that a target printed may pass for the start or the end of a block.
  const text = body.replaceAll(END, 'End of scan result').replace(/^Tool: /gm, ' Tool: ');
  return `${header}\nSeal: ${seal(text)}\n\n${text}\n\n${END}`;
}

/** Marked at both ends and sealed, so that next quarter's carry can tell it from what a person writes in or beside it. */
export function scanDetails(scan: Scan, verdict: RuleResult, outcomes: Outcome[], note: string): string {
  const header = `Tool: ${clip(oneLine(scan.scanner), 200)}\nTime: ${scan.time}\nResult: ${verdict}`;
  const said = clip(note, 16_000);
  const room = Math.floor((MAX_FIELD - 1000 - said.length) / outcomes.length) - 2;
  return block(header, paragraphs([said, ...outcomes.map((outcome) => outcomeText(outcome, room))]));
}

/** Of a block that was edited or never sealed: every line that may be a person's. */
function strayLines(body: string, known: Set<string>): string {
  const lines = body.split('\n').filter((line) => line.trim() && !known.has(line.trim()) && !SCANNERS_LINE.test(line));
  return lines.join('\n');
}

/**
 * Parts finding details into what a person wrote and the status that the newest scan gave, where there was one.
 * `today` is the text that replaces the scans'.
 */
export function splitDetails(details: string, today = ''): { written: string; scanned?: Status } {
  const headers = [...details.matchAll(HEADER)];
  if (!headers[0]) return { written: details };
  const known = new Set(today.split('\n').map((line) => line.trim()));
  const written = headers.flatMap(({ index, 0: header, 3: sealed }, at) => {
    const rest = details.slice(index + header.length, headers[at + 1]?.index);
    const end = rest.indexOf(END);
    if (end < 0) return rest;
    const body = rest.slice(0, end);
    return [sealed === seal(body) ? '' : strayLines(body, known), rest.slice(end + END.length)];
  });
  const newest = headers.toSorted((a, b) => (Date.parse(b[1] ?? '') || 0) - (Date.parse(a[1] ?? '') || 0))[0];
  return {
    written: paragraphs([details.slice(0, headers[0].index), ...written].map((part) => part.trim())),
    scanned: statusOf(newest?.[2] ?? ''),
  };
}

/** All that a row holds beside what a scanner put there. Each part is empty where nobody has touched it. */
export function peoplesParts({ status, details, comments, override }: Answer, today?: string): unknown[] {
  const { written, scanned = 'not_reviewed' } = splitDetails(details, today);
  return [status === scanned ? '' : status, written.trim(), comments.trim(), override ?? ''];
}

/** A person's words are kept whole; it is the scan's part that gives way. */
export function joinDetails(written: string, scanned: string): string {
  if (written.length + scanned.length + 2 <= MAX_FIELD) return paragraphs([written, scanned]);
  const header = scanned.slice(0, scanned.indexOf('\nSeal: '));
  const room = MAX_FIELD - written.length - header.length - 100;
  const body = scanned.slice(scanned.indexOf('\n\n') + 2, -END.length);
  return room < 100 ? written : paragraphs([written, block(header, clip(body, room))]);
}
