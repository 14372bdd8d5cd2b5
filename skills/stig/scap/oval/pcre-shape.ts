import { parsePattern, type Ranges, type Syntax } from './pcre-syntax.js';
import { matches } from './pcre.js';

export const holds = (ranges: Ranges, character: string): boolean =>
  ranges.some(([first, last]) => first <= character.charCodeAt(0) && character.charCodeAt(0) <= last);

/** The one character that a class stands for, case aside. */
export function onlyCharacter(ranges: Ranges): string | undefined {
  const ends = ranges.flat().map((point) => String.fromCodePoint(point));
  return ends.every((end) => end.toLowerCase() === ends[0]?.toLowerCase()) ? ends[0] : undefined;
}

/** `text` can be tried against the pattern; `shown` has an ellipsis where it was free to choose. */
interface Example {
  text: string;
  shown: string;
}

/** Stands in `shown` where blanks, or even a new line, are allowed and not demanded. */
const SOFT = '\u00ad';

const fixed = (text: string): Example => ({ text, shown: text });
const joined = (parts: Example[]): Example => ({
  text: parts.map((part) => part.text).join(''),
  shown: parts.map((part) => part.shown).join(''),
});

function exampleCharacter(ranges: Ranges): Example {
  const only = onlyCharacter(ranges);
  if (only !== undefined) return fixed(only);
  const free = [...'x1X'].find((character) => holds(ranges, character));
  if (free) return { text: free, shown: '…' };
  const first = String.fromCodePoint(ranges[0]?.[0] ?? 32);
  if (/\d/.test(first)) return { text: first, shown: '…' };
  return fixed([...' \n'].find((character) => holds(ranges, character)) ?? first);
}

function example(node: Syntax): Example {
  // Authors often leave the dots of a name unescaped.
  if (node.kind === 'characters')
    return holds(node.ranges, '.') && holds(node.ranges, ' ') ? fixed('.') : exampleCharacter(node.ranges);
  if (node.kind === 'repeat') {
    const once = node.body.kind === 'characters' ? exampleCharacter(node.body.ranges) : example(node.body);
    if (node.min > 0) return joined(Array<Example>(Math.min(node.min, 200)).fill(once));
    if (node.body.kind !== 'characters' || node.max === 1) return fixed('');
    // Where anything may stand, a space keeps the words on either side apart.
    const spaced = holds(node.body.ranges, ' ');
    return once.shown === '…' ? { text: spaced ? ' ' : '', shown: '…' } : { text: '', shown: spaced ? SOFT : '' };
  }
  if (node.kind === 'anchor' && node.source.includes('^')) return fixed('\n');
  if (node.kind !== 'group' || !':>='.includes(node.form)) return fixed('');
  return joined((node.branches[0] ?? []).map(example));
}

/** Each grading asks for the same ones again, and each costs a timed match. */
const shapes = new Map<string, string | undefined>();
const MOST_SHAPES = 5000;

/** The lines of a text that the pattern matches, with "…" for its free parts; undefined where no telling one is found. */
export function shapeOf(pcre: string, flags: string): string | undefined {
  const key = `${flags}/${pcre}`;
  if (shapes.size > MOST_SHAPES) shapes.clear();
  if (!shapes.has(key)) shapes.set(key, draw(pcre, flags));
  return shapes.get(key);
}

function draw(pcre: string, flags: string): string | undefined {
  const syntax = parsePattern(pcre, flags);
  if (!syntax) return undefined;
  const { text, shown } = example(syntax);
  if (!/[^\s…\u00ad]/.test(shown) || !matches(pcre, text.replace(/^\n/, ''), flags)) return undefined;
  // A word that follows a whole setting begins a new line. Any other two words need only a blank.
  const apart = shown.replace(/([= ][\w…]+)\u00ad+(?=\w)/g, '$1\n').replace(/(?<=\w)\u00ad+(?=[\w…])/g, ' ');
  return apart
    .split('\n')
    .map((line) => line.replaceAll(SOFT, '').replace(/…+/g, '…').replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}

interface Start {
  text: string;
  /** More literal text can follow. */
  open: boolean;
}

function extend(starts: Start[], node: Syntax): Start[] {
  const open = starts.filter((start) => start.open);
  const closed = starts.filter((start) => !start.open);
  if (node.kind === 'anchor' || open.length === 0) return starts;
  if (node.kind === 'group' && ':>'.includes(node.form) && starts.length < 50) {
    return [...closed, ...node.branches.flatMap((branch) => branch.reduce(extend, open))];
  }
  if (node.kind === 'repeat' && node.max === 1) {
    return [...closed, ...(node.min === 0 ? open : []), ...extend(open, node.body)];
  }
  const next = node.kind === 'characters' && node.ranges.length === 1 ? onlyCharacter(node.ranges) : undefined;
  return [...closed, ...open.map(({ text }) => ({ text: text + (next ?? ''), open: next !== undefined }))];
}

/** The literal texts that a path's pattern starts with; '' for anything. OpenSCAP anchors such a pattern itself. */
export function literalStarts(pcre: string): string[] {
  const syntax = parsePattern(pcre);
  return syntax ? extend([{ text: '', open: true }], syntax).map((start) => start.text) : [''];
}

const MOST_GLOBS = 6;

function globs(node: Syntax): string[] | undefined {
  const isWide = (part: Syntax): boolean =>
    part.kind === 'characters' && [...'a1.'].every((character) => holds(part.ranges, character));
  if (node.kind === 'anchor') return [''];
  if (node.kind === 'characters') {
    const only = isWide(node) ? '.' : onlyCharacter(node.ranges);
    return only === undefined || only === '*' ? undefined : [only];
  }
  if (node.kind === 'repeat') {
    if (node.max === Infinity) return isWide(node.body) ? ['*'] : undefined;
    const once = node.min === 0 && node.max === 1 ? globs(node.body) : undefined;
    return once && ['', ...once];
  }
  if (node.kind !== 'group' || node.form !== ':') return undefined;
  const append = (starts: string[] | undefined, part: Syntax): string[] | undefined => {
    const ends = starts && starts.length <= MOST_GLOBS ? globs(part) : undefined;
    return ends && starts?.flatMap((start) => ends.map((end) => start + end));
  };
  const branches = node.branches.map((branch) => branch.reduce(append, ['']));
  return branches.every((branch) => branch !== undefined) ? branches.flat() : undefined;
}

/** A simple pattern as a few alternatives, written as a shell would: for reading, not for matching. */
export function asGlobs(pcre: string): string[] | undefined {
  const syntax = parsePattern(pcre);
  const found = syntax && globs(syntax);
  return found && found.length <= MOST_GLOBS ? found : undefined;
}
