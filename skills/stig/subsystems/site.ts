/** Site values stand in prompts and plans only as placeholders, since some of them are secrets. */
import { SCRIPTS } from './shell/scripts.js';
import type { Step } from './steps.js';

export type Site = Record<string, string>;

export const PLACEHOLDER = /\{\{\s*site\.([\w-]+)\s*\}\}/g;
const INERT_IN_SHELL = /^[\w.:@/+=,-]+$/;

export function placeholder(name: string): string {
  return `{{site.${name}}}`;
}

/** Such a value is the operator's own shell, and may stand as a line of a script. */
export function isCommand(name: string): boolean {
  return /^\w+_command$/.test(name);
}

/** Why the step's placeholders cannot be filled in, if they cannot. */
export function siteProblem(step: Step, site: Site): string | undefined {
  for (const [text, name = ''] of JSON.stringify(step).matchAll(PLACEHOLDER)) {
    const value = Object.hasOwn(site, name) ? site[name] : undefined;
    if (value === undefined) return `${text} is not a site value of this rule.`;
    if (/\p{Cc}/u.test(value)) return `${text} holds a line break or another control character.`;
    const lines = scriptOf(step)
      .split('\n')
      .filter((line) => line.includes(text));
    if (!lines.every((line) => INERT_IN_SHELL.test(value) || (isCommand(name) && line.trim() === text))) {
      return `${text} cannot stand inside a line of a script safely.`;
    }
  }
  return undefined;
}

function scriptOf(step: Step): string {
  if (step.step === 'shell') return step.script;
  if (step.step === 'set_line') return SCRIPTS.test(step.path) ? step.line : '';
  return step.step === 'write_file' && (SCRIPTS.test(step.path) || step.content.startsWith('#!')) ? step.content : '';
}

export function fillText(text: string, site: Site): string {
  return text.replace(PLACEHOLDER, (whole, name: string) => (Object.hasOwn(site, name) ? site[name] : whole) ?? whole);
}

export function fillStep<S extends Step>(step: S, site: Site): S {
  const fields = Object.entries(step).map(([key, value]) => [
    key,
    typeof value === 'string' && key !== 'path' ? fillText(value, site) : value,
  ]);
  return Object.fromEntries(fields) as S;
}

/** Puts the placeholders back, the longest value first so that one inside another does not split it. */
export function maskSite(text: string, site: Site): string {
  const names = new Map(Object.entries(site).map(([name, value]) => [value, name]));
  const values = [...names.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  if (values.length === 0) return text;
  const anyValue = values.map((value) => value.replace(/[^\w\s]/g, '\\$&')).join('|');
  return text.replace(new RegExp(`(?<![A-Za-z0-9])(?:${anyValue})(?![A-Za-z0-9])`, 'g'), (value) =>
    placeholder(names.get(value) ?? ''),
  );
}
