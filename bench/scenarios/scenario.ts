/** Scenarios are scripts that break a guest in a way that the content's fix does not expect. */
import { readFileSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { Refusal, messageOf } from '../../appliance/errors.js';
import { decodeText } from '../../appliance/support/text.js';

export const LIBRARY = fileURLToPath(new URL('library', import.meta.url));
export const SETS = ['tuning', 'test'] as const;

const header = z.strictObject({
  /** It is about the first of these that the profile has. */
  rule: z.string('is missing').transform((names) => names.split(/[\s,]+/)),
  only: z.enum(['debian', 'rhel']).optional(),
  set: z.enum(SETS).default('tuning'),
  /** It would upset the other scenarios of its subsystem, which is the first word of its name. */
  alone: z.literal('yes').optional(),
});

export interface Scenario extends Omit<z.output<typeof header>, 'rule'> {
  name: string;
  rules: string[];
  script: string;
}

/** A scenario, with the short id of the rule that it is about in one profile. */
export type Staged = Scenario & { rule: string };

function scenarioIn(file: string): Scenario {
  const cure = 'docs/scenarios.md gives the format.';
  let script: string;
  try {
    script = decodeText(readFileSync(file));
  } catch (error) {
    throw new Refusal(`Cannot read the scenario ${file}: ${messageOf(error)}`, 'Save it as UTF-8 text.');
  }
  // A comment that begins with one word and a colon is a field, so that a misspelt one is not passed over.
  const fields = [...script.matchAll(/^[ \t]*#[ \t]*(\w+)[ \t]*:[ \t]*(.*\S)/gm)].map(([, key = '', value = '']) => [
    key.toLowerCase(),
    value.toLowerCase(),
  ]);
  const { data, error } = header.safeParse(Object.fromEntries(fields));
  if (!data) throw new Refusal(`The head of the scenario ${file} is wrong:\n${z.prettifyError(error)}`, cure);
  const missing = ['spoil', 'holds'].find((name) => !new RegExp(`^\\s*${name} *\\(\\)`, 'm').test(script));
  if (missing) throw new Refusal(`The scenario ${file} does not define ${missing}().`, cure);
  const { rule: rules, ...rest } = data;
  return { name: parse(file).name, rules, script, ...rest };
}

export function readScenarios(folder: string): Scenario[] {
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => /\.sh$/i.test(name));
  } catch (error) {
    throw new Refusal(`Cannot read the scenarios in ${folder}: ${messageOf(error)}`, 'Name a folder of .sh files.');
  }
  return names.sort().map((name) => scenarioIn(join(folder, name)));
}

/** Those that fit this guest and profile. */
export function stage(scenarios: Scenario[], platform: string, profile: string[]): Staged[] {
  const byName = new Map(profile.map((rule) => [rule.toLowerCase(), rule]));
  return scenarios.flatMap((scenario) => {
    const rule = scenario.rules.map((name) => byName.get(name)).find(Boolean);
    return rule && (scenario.only ?? platform) === platform ? { ...scenario, rule } : [];
  });
}

const subsystemOf = ({ name }: Scenario): string => name.replace(/-.*/, '');

function clash(a: Staged, b: Staged): boolean {
  return a.rule === b.rule || (subsystemOf(a) === subsystemOf(b) && Boolean(a.alone ?? b.alone));
}

/** Groups that can be on the guest at once, since each visit costs several reboots. */
export function packsOf(scenarios: Staged[]): Staged[][] {
  const packs: Staged[][] = [];
  for (const scenario of scenarios.toSorted((a, b) => Number(Boolean(a.alone)) - Number(Boolean(b.alone)))) {
    const pack = packs.find((members) => !members.some((member) => clash(member, scenario)));
    if (pack) pack.push(scenario);
    else packs.push([scenario]);
  }
  return packs;
}
