/**
 * The values that DISA's check text calls a finding, where it says so beyond doubt. A limit counts only if the text's
 * own sample keeps it, which weeds out the sentences that were misread.
 */
import { squeeze, words } from '../../subsystems/lines.js';
import { type CheckStep, stepsOf } from './check-text.js';

export interface Limit {
  /** The setting's name. */
  key: string;
  /** The manual's own line, and the value in it. */
  sample: string;
  value: string;
  /** DISA's sentence. */
  finding: string;
  allows(value: string): boolean;
}

type Allows = Limit['allows'];

/** A person decides these. */
const DEPENDS = /\b(?:ask|documented|documentation|unless|lacks|evidence|not a finding)\b|\band\/or\b/i;
const SUBJECT = /^If (?:the )?(?:value (?:of|for) (?:the )?)?"([\w$.:-]+)"(?: and "([\w$.:-]+)")?(.*)/;
const LIST = /"([\w@.+-]+(?:, ?[\w@.+-]+)+)"/;
const IS_NOT =
  /(?:\b(?:is|are) not|\bisn't|does not have|anything other than|any value other than)(?: set to)?(?: a value of)? ((?:"[^"]+"(?:,? or |, )?)+)(?: ?(less|greater|more|higher|lower)\b)?/;
const IS_BEYOND = /\b(?:is|or|to|value|",) ?(greater|more|less) than "?(-?\d+)\b/;

const plain = (value: string): string => squeeze(value.replace(/["';]/g, '')).toLowerCase();
const membersOf = (list: string): string[] => plain(list).split(/ ?, ?/);

/** What the line sets the key to: the rest of the line, or one word where the setting is an argument among others. */
export function valueIn(line: string, key: string): string | undefined {
  const name = key.replace(/\W/g, '\\$&');
  const whole = new RegExp(`^${name}(?:\\s*=\\s*|\\s+)(\\S.*?)(?:\\s+#.*)?$`, 'i').exec(line);
  return (whole ?? new RegExp(`(?<![^\\s"])${name}[= ]([^\\s"]+)`, 'i').exec(line))?.[1];
}

function within(bound: number, side: 'most' | 'least'): Allows {
  // What is no plain number, such as 10m, is not judged.
  return (value) => {
    const number = Number(plain(value));
    return Number.isNaN(number) || (side === 'most' ? number <= bound : number >= bound);
  };
}

function onlyMembers(list: string, ordered: boolean): Allows {
  const allowed = membersOf(list);
  return (value) => {
    const places = membersOf(value).map((member) => allowed.indexOf(member));
    return places.every((place, at) => place >= 0 && (!ordered || place >= (places[at - 1] ?? 0)));
  };
}

function allowedBy(predicate: string): Allows | undefined {
  const [, quoted, side] = IS_NOT.exec(predicate) ?? [];
  if (quoted) {
    const values = [...quoted.matchAll(/"([^"]+)"/g)].map(([, value = '']) => plain(value));
    if (side) return within(Number(values[0]), /less|lower/.test(side) ? 'most' : 'least');
    // The value may be one member of a list, and a umask may lack its first zero.
    return (value) => membersOf(value).some((one) => values.some((ok) => ok === one || Number(ok) === Number(one)));
  }
  const [, beyond, bound] = IS_BEYOND.exec(predicate) ?? [];
  return bound ? within(Number(bound), beyond === 'less' ? 'least' : 'most') : undefined;
}

function claimsOf(finding: string, lines: string[]): { key: string; allows: Allows }[] {
  const list = LIST.exec(finding)?.[1];
  if (list && /\b(?:only|other than)\b/.test(finding)) {
    const key = words(lines.find((line) => plain(line).endsWith(` ${membersOf(list).join()}`)) ?? '')[0];
    return key ? [{ key, allows: onlyMembers(list, /\border\b/.test(finding)) }] : [];
  }
  const [, first, second, predicate = ''] = SUBJECT.exec(finding) ?? [];
  const allows = allowedBy(predicate.replace(/\bif (?:the )?".*/, ''));
  return [first, second].flatMap((key) => (key && allows ? { key, allows } : []));
}

function limitsOf({ sample, finding }: CheckStep): Limit[] {
  const lines = sample.map((line) => squeeze(line.replace(/^\/[^\s:]+:(?:\d+:)?/, '')));
  const sentences = finding.split(/(?<=\.) (?=If )/).filter((sentence) => !DEPENDS.test(sentence));
  return sentences.flatMap((sentence) =>
    claimsOf(sentence, lines).flatMap(({ key, allows }) => {
      const line = lines.find((one) => valueIn(one, key) !== undefined);
      const value = line && valueIn(line, key);
      return line && value && allows(value) ? { key, sample: line, value, finding: sentence, allows } : [];
    }),
  );
}

export function limitsIn(checkText: string): Limit[] {
  return stepsOf(checkText).flatMap(limitsOf);
}
