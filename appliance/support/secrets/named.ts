/** Finds the values of settings, variables and flags whose names say that they are secrets. */
import { type Span, matchAt } from './span.js';
import { HINT, cannotBeSecret, isVariable, kindOfName, looksRandom } from './words.js';

const LONGEST_NAME = 200;
/** What may stand before a line's first word: a diff's sign, grep's file name and line number, and a comment's mark. */
const OPENING = /^[\s+>-]{0,80}(?:[^\s:<]+:(?:\d+:)?)?([\s#;/*-]*)\$?$/;
/** Between a name and its value: the name's closing quote, and a sign or only space. */
const JOINT = /(\\?["']\]?)?(?:([ \t]*)(=>|:=|=(?![=~])|:(?!:))([ \t]*)|[ \t]+)/y;
/** Shell and YAML join quoted parts that touch. A quote before a space closes what the name stands in. */
const QUOTED =
  /\\"(?:(?!\\").){0,4096}\\"|(?!["'](?:\s|$))(?:"(?:[^"\\\r\n]|\\.){0,4096}"|'[^'\r\n]{0,4096}'(?:\\')?){1,64}/y;
/** PAM's controls, and words that follow "password" in a message. */
const NEXT_WORD =
  /^(?:\[|(?:requi(?:red|site)|sufficient|optional|include|substack|log[io]n|auth(?:entication)?|policy|age?ing|expir(?:y|ed)|(?:un)?changed?|updated|locked|mismatch|incorrect)(?!\w|\S\S))/;
/** An environment file needs no quotes around spaces. In a script, what follows the space is a command, and must show. */
const PHRASE =
  /(?!\$)[^\s\\]{1,200}(?! (?:true|sudo|env|exec|(?:ba)?sh|m(?:ysql|ariadb)\w*|psql|pg_\w+|make|npm|node|python\d?|java|git|docker|rm)\b)(?: [\w!@%^*,?]{1,50}){1,20}[ \t]*$/my;
const LINE_END = /[ \t]*;?[ \t]*(?:#|[\r\n]|$)/y;

/** Where a value without quotes ends. */
const UP_TO = {
  line: /[^\r\n]*/y,
  command: /.*?(?=;\s|\s(?:&&|\|\|?)\s|$)/my,
  word: /\S*?(?=(?<!\\)["');]{0,3}(?:(?<!\\)\s|$))|(?:\S|(?<=\\) )*/y,
  // mount.cifs doubles a comma that is part of the password.
  option: /\S*?(?=(?<!,),(?!,)|["');]{0,3}(?:\s|$))/y,
  ';': /[^;"'\r\n]*/y,
  '&': /[^&\s"']*/y,
  '"': /[^"\r\n]*/y,
  "'": /[^'\r\n]*/y,
};

interface Setting {
  name: string;
  /** The character before the name. */
  previous: string;
  /** The name is the first word of its line. */
  first: boolean;
  commented: boolean;
  /** The name has quotes of its own, as in JSON. */
  quotedName: boolean;
  sign: '=' | ':' | ' ';
  spaced: boolean;
}

function settingAt(text: string, name: string, start: number, joint: RegExpExecArray): Setting {
  const before = text.slice(Math.max(0, start - 300), start).replace(/^[^]*[\r\n]/, '');
  const opening = OPENING.exec(before);
  const [, quote, left, sign, right] = joint;
  return {
    name,
    previous: before.at(-1) ?? '',
    first: opening !== null,
    commented: /[#;/*]/.test(opening?.[1] ?? ''),
    quotedName: quote !== undefined,
    sign: sign === undefined ? ' ' : sign === ':' ? ':' : '=',
    spaced: Boolean(left) || Boolean(right),
  };
}

function extentOf({ name, previous, first, quotedName, sign, spaced }: Setting, isPhrase: boolean): keyof typeof UP_TO {
  if (sign === ' ') return first && /(?:bind|root)pw$/i.test(name) ? 'line' : 'word';
  if (quotedName) return 'option';
  if (previous === '"' || previous === "'") return previous;
  if (sign === ':') return first && spaced ? 'line' : 'option';
  if (spaced) return 'line';
  if (previous === '?' || previous === '&') return '&';
  if (previous === ';' && !first) return ';';
  if (previous === ',') return 'option';
  if (name.startsWith('--') || name === name.toUpperCase()) return first && isPhrase ? 'line' : 'word';
  return first ? 'command' : 'option';
}

interface Value {
  span: Span;
  text: string;
  quote?: string;
  endsLine: boolean;
}

function valueAt(text: string, at: number, setting: Setting): Value {
  const quoted = matchAt(QUOTED, text, at)?.[0];
  // A quote that is never closed was cut off with its line.
  const unclosed = !quoted && /^["'][^\s,;)]/.test(text.slice(at, at + 2));
  const whole =
    quoted ??
    matchAt(
      UP_TO[unclosed ? 'line' : extentOf(setting, matchAt(PHRASE, text, at) !== null)],
      text,
      at,
    )?.[0].trimEnd() ??
    '';
  const quote = quoted && /^\\?./.exec(quoted)?.[0];
  const span: Span = [at + (quote?.length ?? 0), at + whole.length - (quote?.length ?? 0)];
  return { span, text: text.slice(...span), quote, endsLine: matchAt(LINE_END, text, at + whole.length) !== null };
}

/** Prose, paths and programs' messages put a space or a colon after "password" too. */
function isSecret(setting: Setting, { text, quote, endsLine }: Value): boolean {
  const { name, previous, first, commented, quotedName, sign, spaced } = setting;
  if (cannotBeSecret(text) || (quote !== "'" && !(sign === '=' && spaced) && isVariable(text))) return false;
  if (kindOfName(name) === 'likely') return sign !== ' ' && previous !== '/' && looksRandom(text);
  if (sign === '=') return true;
  if (previous === '/' && !(first && commented)) return false;
  if (sign === ':') {
    const isHeader = name.includes('-') && /["']/.test(previous);
    if (quotedName || quote || isHeader) return true;
    // nsswitch.conf and the program both write "passwd: ...", and a prompt is followed by a program's complaint.
    return (first && (spaced || endsLine) && name !== 'passwd' && !/^[\w ]+: /.test(text)) || looksRandom(text);
  }
  if (quotedName || NEXT_WORD.test(text)) return false;
  if (/^--?[a-z]/.test(name) && previous === ' ') return !text.startsWith('-');
  const isProse = commented && /^[a-z]+$/i.test(name) && !/pw$/i.test(name);
  return (first && endsLine && name !== 'passwd' && (quote !== undefined || !isProse)) || looksRandom(text);
}

export function* namedSecrets(text: string): Generator<Span> {
  const names = /[\w.-]+/g;
  /** Names within a value that was no secret are read too, but not without end, which keeps the cost linear. */
  let [readTo, rereads] = [0, 0];
  for (let match = names.exec(text); match; match = names.exec(text)) {
    const name = match[0].slice(-LONGEST_NAME);
    const joint = HINT.test(name) && kindOfName(name) && matchAt(JOINT, text, names.lastIndex);
    if (!joint) continue;
    const setting = settingAt(text, name, match.index, joint);
    const value = valueAt(text, names.lastIndex + joint[0].length, setting);
    rereads = match.index < readTo ? rereads + 1 : 0;
    readTo = Math.max(readTo, value.span[1]);
    if (rereads < 20 && !isSecret(setting, value)) continue;
    yield value.span;
    names.lastIndex = Math.max(names.lastIndex, value.span[1]);
  }
}
