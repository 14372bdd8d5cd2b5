import { linesOf } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Files, type Gap, type Probe, NoAnswer, evidenceLines, linesIn, subjectOf } from '../evidence.js';
import { squeeze } from '../lines.js';

const FILES = /^\/etc\/sudoers(?:\.d\/[^/]+)?$/;
/** Every line of every file that sudo reads, after its path. */
const PARSED = String.raw`visudo -c 2>&1 | sed -n 's/: parsed OK$//p' | xargs -rd '\n' grep -H ''`;
const DEFAULT = /^Defaults\s+(\w+)\s*=\s*([^\s,]+)$/;
const EXEMPTIONS = { NOPASSWD: /\bNOPASSWD\s*:\s*/g, '!authenticate': /!authenticate\b/g };

function forbidden(tests: TestView[]): RegExp[] {
  const subject = subjectOf(tests.filter((test) => test.wanted && test.existence === 'none_exist'));
  if (!subject.includes('sudoers')) return [];
  return Object.entries(EXEMPTIONS).flatMap(([word, pattern]) => (subject.includes(word) ? pattern : []));
}

/** Takes the exemption from the line, and leaves the right that the line grants. */
function asking({ path, line }: { path: string; line: string }, patterns: RegExp[]): Step[] {
  const asks = patterns.reduce(
    (rest, one) => rest.replace(one, (word) => (word[0] === '!' ? word.slice(1) : '')),
    line,
  );
  return line.startsWith('#') || asks === line ? [] : [{ step: 'set_line', path, replace: squeeze(line), line: asks }];
}

/** Content is known to comment out the whole line, which takes the right away with the exemption. */
export function onlyTheExemption(tests: TestView[], files: Files): Step[] {
  const patterns = forbidden(tests);
  return patterns.length > 0 ? linesIn(files, FILES).flatMap((one) => asking(one, patterns)) : [];
}

/** sudo follows includes to anywhere, and skips a drop-in with a dot in its name. */
export const filesRead: Probe = async (tests, view) => {
  const [patterns, evidence] = [forbidden(tests), evidenceLines(tests, FILES, view)];
  if (patterns.length === 0 && evidence.length === 0) return undefined;
  const read = linesOf(await view.ask(PARSED)).flatMap((row) => {
    const [, path, line = ''] = /^(\/[^:]+):\s*(.*)/.exec(row) ?? [];
    return path ? { path, line } : [];
  });
  if (read.length === 0) throw new NoAnswer('visudo names no file that it has read');
  const exempt = read.flatMap(({ path, line }): Gap[] => {
    const cure = asking({ path, line }, patterns);
    return cure.length > 0 ? [{ text: `sudo reads "${line}" in ${path}`, paths: [path], line, cure }] : [];
  });
  const skipped = evidence
    .filter(({ line }) => !read.some((one) => one.line === line))
    .map(({ path, line }) => ({ text: `sudo does not read ${path}, which has "${line}"`, paths: [path] }));
  const overridden = evidence.flatMap(({ line }): Gap[] => {
    const [, key, value] = DEFAULT.exec(line) ?? [];
    const rivals = read.filter((one) => {
      const [, otherKey, otherValue] = DEFAULT.exec(one.line) ?? [];
      return key && otherKey === key && otherValue !== value && !FILES.test(one.path);
    });
    return rivals.map((one) => ({
      text: `sudo also reads "${one.line}" in ${one.path}`,
      paths: [one.path],
      cure: [{ step: 'set_line', path: one.path, replace: squeeze(one.line), line }],
    }));
  });
  return { asked: 'the files that sudo reads', gaps: [...exempt, ...skipped, ...overridden] };
};
