/**
 * A change set made ready for hosts that the appliance cannot read: the same steps, each with what its proof showed of
 * where it belongs. Text in it may hold `{{site.NAME}}` for one of its variables.
 */
import { BOOT_OBSTACLES } from '../../subsystems/boot/alone.js';
import type { StepOf } from '../../subsystems/steps.js';

/** On each host: a mark for whatever must be applied only once. */
export const STAMPS = '/var/lib/stigwright-export';
/** On each host. The next boot takes it away. */
export const REBOOT_DUE = '/run/stigwright-reboot-due';
/** Bash that fails, and says why, where nobody but a person at the console could bring the host back. */
export const COMES_BACK = `${BOOT_OBSTACLES}\n! boot_obstacles | grep . >&2`;

/** As in Ansible's lineinfile. The patterns mean the same to Python and bash, and a leading `(?i)` ignores letter case. */
interface Place {
  match?: string;
  before?: string;
  after?: string;
  /** Take the first line that fits a pattern, and not the last. */
  first?: boolean;
}

/** What had to be created where the step was proven, with the modes that it ended with. */
interface Created {
  mode?: string;
  folders?: { path: string; mode: string }[];
}

/** The empty digest stands for no file. */
export interface Swap {
  /** The only digest that may be replaced. */
  over: string;
  /** Every digest that the file had from then on. A host with another is not changed. */
  known: string[];
}

interface Script {
  /** With the script's digest, it names the stamp that keeps it from running twice. */
  name: string;
  interpreter: string[];
  /** The exit code that it had where it was proven. */
  accepted: number;
  /** It reads what the steps before it wrote, so the follow-ups that are due come first. */
  settleFirst?: boolean;
}

export type PlacedFileStep =
  | (Pick<StepOf<'set_line'>, 'step' | 'path' | 'line'> & Place & Created)
  | (StepOf<'remove_line'> & { match: string })
  | (StepOf<'write_file'> & Created & { swap?: Swap });

/** A `sysctl` step becomes the lines that it set and a follow-up, and a restart becomes a follow-up. */
export type PlacedStep =
  | PlacedFileStep
  | StepOf<'permissions' | 'package'>
  | (StepOf<'service'> & { state: 'enabled' | 'disabled' | 'masked' })
  | (StepOf<'shell'> & Script);

/** Bash that brings a change into effect. It runs only after something has changed. */
export interface FollowUp {
  name: string;
  script: string;
  args: string[];
}

export interface RuleChange {
  title: string;
  tags: string[];
  steps: PlacedStep[];
  /** These run before the next rule. */
  followUps: FollowUp[];
  /** These can wait, so that one reload serves many rules. */
  activations: FollowUp[];
  /** The name of its stamp, where applying it again would fight a later change. */
  once?: string;
  /** Why it has no steps. */
  notice?: string;
}

export interface Variable {
  name: string;
  meaning: string;
  /** A Perl-style pattern that the whole value fits. */
  format?: string;
}

export interface Hardening {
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

/** Only a host that is given one of these rules needs the variable. */
export function tagsNeeding(variable: Variable, { rules }: Hardening): string[] {
  return rules.flatMap((rule) => (variablesIn(rule, [variable]).length > 0 ? rule.tags : []));
}

/** A rule's are checked before any of its steps, so that it is never half applied. */
export function swapsIn({ steps }: RuleChange): (Swap & { path: string })[] {
  return steps.flatMap((step) => (step.step === 'write_file' && step.swap ? { ...step.swap, path: step.path } : []));
}

/** Each once, in the order in which they run: a file is regenerated before it is loaded. */
export function followUpsOf({ rules }: Hardening): FollowUp[] {
  const all = [...rules.flatMap((rule) => rule.followUps), ...rules.flatMap((rule) => rule.activations)];
  return [...new Map(all.map((one) => [one.name, one])).values()];
}
