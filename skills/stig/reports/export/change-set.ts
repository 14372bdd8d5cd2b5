/** An export before it has a format. Text in it may hold `{{site.NAME}}` for one of its variables. */
import type { StepOf } from '../../subsystems/steps.js';

/** On each host: a mark for whatever must be applied only once. */
export const STAMPS = '/var/lib/stigwright-export';
/** On each host. The next boot takes it away. */
export const REBOOT_DUE = '/run/stigwright-reboot-due';

/**
 * As Ansible's lineinfile. The patterns mean the same to Python and bash, and a leading `(?i)` makes one
 * blind to letter case. `mode` is for a file that has to be created.
 */
export interface LineEdit {
  do: 'line';
  path: string;
  line: string;
  match?: string;
  before?: string;
  after?: string;
  /** Take the first line that fits a pattern, and not the last. */
  first?: boolean;
  mode?: string;
}

export type Action =
  | LineEdit
  | { do: 'no_line'; path: string; match: string }
  /** With `over`, only where the file has that digest. */
  | { do: 'file'; path: string; content: string; mode: string; over?: string }
  /** Stops unless the file has one of these digests; the empty one stands for no file. */
  | { do: 'expect'; path: string; digests: string[] }
  | { do: 'folder'; path: string; mode: string }
  | ({ do: 'permissions' } & Omit<StepOf<'permissions'>, 'step'>)
  | ({ do: 'package' } & Omit<StepOf<'package'>, 'step'>)
  | ({ do: 'service' } & Omit<StepOf<'service'>, 'step'>)
  /** Through once.sh. `accepted` is the exit code that it had where it was proven. */
  | { do: 'script'; name: string; script: string; interpreter: string[]; accepted: number }
  /** Bash that runs each time it is reached, so only follow-ups have it. */
  | { do: 'run'; script: string; args: string[] }
  /** Runs the follow-ups that are due. */
  | { do: 'settle' }
  | { do: 'say'; text: string };

/** What brings a change into effect. It runs only after something has changed. */
export interface FollowUp {
  name: string;
  action: Action;
}

export interface RuleChange {
  title: string;
  tags: string[];
  actions: Action[];
  followUps: FollowUp[];
  /** The name of its stamp, where applying it again would fight a later change. */
  once?: string;
}

export interface Variable {
  name: string;
  meaning: string;
  /** A Perl-style pattern that the whole value fits. */
  format?: string;
}

export interface ChangeSet {
  title: string;
  /** Lines for the head of the file. */
  about: string[];
  /** ID and the major part of VERSION_ID, from os-release. */
  system: string;
  packager: 'apt' | 'dnf';
  rules: RuleChange[];
  variables: Variable[];
  /** Bash that only reads, and must succeed before a reboot. */
  validation: string;
}

/** Literal text at the even places, and names of variables at the odd ones. */
export function partsOf(text: string, variables: Variable[]): string[] {
  if (variables.length === 0) return [text];
  return text.split(new RegExp(String.raw`\{\{\s*site\.(${variables.map(({ name }) => name).join('|')})\s*\}\}`));
}

export function variablesIn(value: unknown, variables: Variable[]): Variable[] {
  const named = partsOf(JSON.stringify(value), variables).filter((_, at) => at % 2 === 1);
  return variables.filter(({ name }) => named.includes(name));
}

/** Each once, in the order in which they were first needed. */
export function followUpsOf({ rules }: ChangeSet): FollowUp[] {
  return [...new Map(rules.flatMap((rule) => rule.followUps).map((one) => [one.name, one])).values()];
}
