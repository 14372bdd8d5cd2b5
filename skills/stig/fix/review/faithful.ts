/** A check often accepts more than its rule means. These hold a line to those that the rule's own text shows. */
import type { Rule } from '../../scap/content/types.js';
import { squeeze } from '../../subsystems/lines.js';
import { proseOf, quotedLines } from '../rule-text.js';
import type { Situation } from '../situation.js';
import { standsAlone } from '../steps/edit.js';
import type { Step } from '../../subsystems/steps.js';

const NUMBER = /\d+/g;
const shapeOf = (line: string): string => line.replace(/ ?= ?/g, '=').replace(NUMBER, '0');

export function whyUnfaithful(written: string, situation: Situation): string | undefined {
  const line = squeeze(written);
  const quoted = quotedLines(situation.rule);
  const twin = quoted.find((other) => shapeOf(other) === shapeOf(line));
  return twin === undefined ? runTogether(line, quoted) : inventedNumber(line, twin, situation);
}

/** Whether the plan only adds lines that the rule's text spells out, and that stand for themselves. */
export function isVerbatim(steps: Step[], rule: Rule): boolean {
  const quoted = quotedLines(rule);
  const isQuoted = (line: string): boolean =>
    quoted.includes(line) || quoted.includes(line.replace(/\barch=b(32|64)\b/, 'arch=ARCH'));
  return steps.every((step) => standsAlone(step) && isQuoted(squeeze(step.line)));
}

/** A pattern may take any white space between statements, where the file's own reader needs a line break. */
function runTogether(line: string, quoted: string[]): string | undefined {
  const whole = `${shapeOf(line)} `;
  const at = quoted.findIndex(
    (first, index) => index + 1 < quoted.length && whole.startsWith(shapeOf(`${first} ${quoted[index + 1]} `)),
  );
  // A long line that the text merely wraps goes on with an option.
  const isWrapped = /^-|^\S+=\S*( \S+=\S*)*$/.test(quoted[at + 1] ?? '');
  if (at < 0 || isWrapped) return undefined;
  return `The rule gives "${quoted[at]}" and "${quoted[at + 1]}" as lines of their own: use one step for each.`;
}

/** A limit of "at most 900" lets 1 pass too, and a time-out of one second locks everyone out. */
function inventedNumber(line: string, twin: string, { rule, tests }: Situation): string | undefined {
  const demands = tests
    .filter(({ counts }) => !counts)
    .flatMap(({ objects, sources, states }) => [
      ...[...objects, ...sources].flatMap(({ entities }) => entities.filter(({ name }) => name === 'pattern')),
      ...states.flat(),
    ]);
  const known = [proseOf(rule), ...Object.values(rule.values), ...demands.flatMap(({ values }) => values)];
  const grounded = new Set(known.join(' ').match(NUMBER)?.map(Number));
  const invented = line.match(NUMBER)?.find((number) => !grounded.has(Number(number)));
  return invented && `Neither the rule nor its check gives the number ${invented}. The rule's line is: ${twin}`;
}
