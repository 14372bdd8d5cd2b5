/** Tells whose word a checklist's row is: a person's, a tool's, or an answer that we wrote out. */
import { type Answer as Given, oneLine, statusNamed } from '../../../appliance/sdk.js';
import { splitDetails } from './details.js';
import { paragraphs } from './text.js';
import type { Answer, Status } from './types.js';

export interface Row {
  answer?: Pick<Given, 'status' | 'comment'> & Partial<Pick<Given, 'author' | 'expires'>>;
  /** Why it is no answer. A row that nobody has touched needs no reason. */
  why?: string;
  /** It only repeats a scan of ours. */
  ours?: boolean;
}

interface Field {
  /** What a person wrote. */
  written: string;
  tool?: string;
  /** The tool's own. Absent where it does not say. */
  verdict?: Status;
}

/** As `answerText` and `waiverText` write them. */
const OUR_ANSWER =
  /^(Open|Not a finding|Not applicable), answered by ([^]{1,300}?) for (?:all targets|\S+) until (\d{4}-\d\d-\d\d)(?:\. It no longer holds, since it ([^:]+))?: /m;
const OUR_WAIVER = /^Waived by .{1,300} until \d{4}-\d\d-\d\d: .*$/gm;

const TOOL =
  /\b(?:Evaluate-STIG|SCC|SCAP Compliance Checker|OpenSCAP|oscap|stigwright|InSpec|Heimdall|PowerSTIG|Nessus|ACAS)\b/i;
/** What only a program writes. Its own text runs from there to the end of the field. */
const SIGNATURE = new RegExp(
  [
    /\bfound this to be (?:NOT A FINDING|OPEN|NOT APPLICABLE) on \d|\bwas unable to determine a status\b/,
    /^\s?Result was reported by product\b|^\s?ResultHash\s*:|^\s?(?:Tool|Scanner|Test ID)\s*:|\bcpe:\/a:|\boval:[\w.-]+:(?:def|tst):/,
    /\bAutomated (?:compliance )?tests (?:brought|passed|failed)|^(?:passed|failed|skipped)\s+(?::: )?TEST\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'im',
);
const VERDICT = /(?:pass(?:e[ds])?|fail(?:ed|s)?|not[ _]?a[ _]?finding|open|not[ _]?applicable)\b/.source;
const STATED = new RegExp(`(?:^|\\b(?:result|status|verdict)\\W{1,20}|\\bfound this to be )(${VERDICT})`, 'im');
const MENTIONED = new RegExp(`\\b(${VERDICT})`, 'i');
const UNDECIDED = /\bunable to determine\b|\bresult\W{1,20}(?:not ?(?:checked|selected)|unknown|error|informational)/i;

function verdictIn(text: string, pattern: RegExp): Status | undefined {
  const word = pattern.exec(text)?.[1];
  return word ? statusNamed(word.replace(/(?<=pass|fail)e?s$/i, '')) : undefined;
}

/** `prose` is a field in which people also speak of tools, so that a tool's name counts only at its start. */
function readField(text: string, prose: boolean): Field {
  const signed = SIGNATURE.exec(text);
  if (signed) {
    const start = text.lastIndexOf('\n', signed.index) + 1;
    const heading = text.search(new RegExp(`^${TOOL.source}`, 'im'));
    const cut = heading < 0 ? start : Math.min(start, heading);
    const its = text.slice(cut);
    const verdict = UNDECIDED.test(its.slice(0, 300)) ? 'not_reviewed' : verdictIn(its, STATED);
    return { written: text.slice(0, cut).trim(), tool: TOOL.exec(its)?.[0] ?? 'a tool', verdict };
  }
  const named = TOOL.exec(text);
  const verdict = verdictIn(text, STATED) ?? verdictIn(text, MENTIONED);
  const quoted = named && verdict && (!prose || named.index === 0);
  return { written: text.trim(), ...(quoted && { tool: named[0], verdict }) };
}

function readDetails(details: string): Field & { ours?: boolean } {
  const { written, scanned } = splitDetails(details);
  if (!scanned) return readField(details, false);
  // STIG Viewer heads any scanner's result as we do. Only ours is marked at its end.
  const tool = TOOL.exec(/^Tool: .*/m.exec(details)?.[0] ?? '')?.[0] ?? 'a scanner';
  return {
    written: readField(written, true).written,
    tool,
    verdict: scanned,
    ours: details.includes('End of scan result.'),
  };
}

export function readRow({ status, details, comments }: Answer): Row {
  const found = readDetails(details.trim());
  const remarks = comments.replace(OUR_WAIVER, '').trim();
  const given = OUR_ANSWER.exec(remarks);
  if (given) {
    const [heading, word = '', author, expires, woken] = given;
    const comment = paragraphs([remarks.replace(heading, '').trim(), found.written]);
    if (!woken && status === statusNamed(word) && comment) return { answer: { status, comment, author, expires } };
    // Where someone has set another status, the old answer's words are no reason for it.
    const [quoted = '', ...later] = remarks.slice(given.index + heading.length).split('\n');
    const added = paragraphs([remarks.slice(0, given.index).trim(), later.join('\n').trim(), found.written]);
    if (status !== 'not_reviewed' && status !== found.verdict && added) return { answer: { status, comment: added } };
    const fate = woken ?? 'gives another status than the row';
    return { why: `the answer of ${author} ${fate}: "${oneLine(paragraphs([quoted, added]), 200)}"` };
  }
  const said = readField(remarks, true);
  const comment = paragraphs([said.written, found.written]);
  const { tool, verdict = status } = found.tool ? found : said;
  const lost = comment && `. What was written with it, which only --carry keeps: "${oneLine(comment, 200)}"`;
  if (status === 'not_reviewed') return comment ? { why: `it is Not Reviewed${lost}` } : {};
  if (tool && verdict === status)
    return found.ours && !comment
      ? { ours: true }
      : { why: `its status is the verdict of ${tool}, not a person's${lost}` };
  return comment ? { answer: { status, comment } } : { why: 'its status has no comment or details by a person' };
}
