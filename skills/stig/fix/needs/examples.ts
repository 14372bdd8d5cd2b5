/** A line that a rule quotes may be an example, with somebody else's host, group or path in it. */
import { finds } from '../../scap/oval/entities.js';
import { subjectOf } from '../../subsystems/evidence.js';
import { isComment, splitLines } from '../../subsystems/lines.js';
import { PLACEHOLDER, fillText } from '../../subsystems/site.js';
import { type Situation, textsOf } from '../situation.js';

const WORD = /[\w./@-]*[A-Za-z\d][\w./@-]*/g;
/** A path, a host, an address, or a blank for the reader to fill in. */
const NAME = /\/|@|\w\.\w+\.\w|\.(?:com|org|net|mil|gov)$|\.\.\.|^[A-Z]+_[A-Z_]+$/;
const BEFORE_NAME = /[%<{]$|(?:user|group|role|owner|host|server|peer|domain)s?(?:name)?\W+(?:[\w.-]+, ?)*$/i;
/** Whom a line of sudoers is for. */
const AFTER_NAME = /^ \S+ ?= ?\(/;
/** A log may have any name, and a package's program has the same one everywhere. */
const NOBODYS = /^\/(?:var\/log|(?:usr\/)?s?bin)\//;

/**
 * The names in a line that only the rule's prose vouches for. A name is good where the check demands it, the content's
 * own fix has it, or this server has it already, as a file or in the files that the rule is about.
 * The line satisfies `pattern` when it stands under the section header `header`.
 */
export function examplesIn(line: string, header: string, pattern: string, situation: Situation): string[] {
  const { rule, tests, site, files } = situation;
  const present = [...textsOf(situation).values()].flatMap(splitLines).filter((one) => !isComment(one));
  const vouched = [subjectOf(tests), ...Object.values(rule.values), rule.fix?.script, ...present].join('\n');
  const known = new Set(vouched.match(WORD));
  const exists = (path: string): boolean => (files.get(path)?.kind ?? 'absent') !== 'absent';
  const words = line.replace(PLACEHOLDER, (whole) => ' '.repeat(whole.length)).matchAll(WORD);
  const examples = [...words].filter(({ 0: word, index }) => {
    const [before, after] = [line.slice(0, index), line.slice(index + word.length)];
    const isName = NAME.test(word) || BEFORE_NAME.test(before) || AFTER_NAME.test(after);
    if (!isName || /^\d+$/.test(word) || known.has(word) || exists(word) || NOBODYS.test(word)) return false;
    return finds(pattern, `\n${header}${fillText(`${before}other${after}`, site)}\n`);
  });
  return [...new Set(examples.map(([word]) => word))];
}
