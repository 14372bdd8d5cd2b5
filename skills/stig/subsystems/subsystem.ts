/** What the product can know of one part of Linux. CONTRIBUTING.md walks through adding one. */
import type { Effect, Obstacle } from '../../../appliance/sdk.js';
import type { FileState } from '../host/ssh/file-state.js';
import type { Step } from './steps.js';
import type { TestView } from '../scap/oval/types.js';
import type { Files, Gap, Probe, View } from './evidence.js';

export interface Subsystem {
  name: string;
  /** The resources on which its behaviour depends, such as `file:/etc/fstab` or `unit:auditd.service`. */
  owns: RegExp;
  /** Who notices a change to those, for a change board to read. */
  affects?: string;
  /** What a change with these effects does to it, each as a clause for a change board: "opens port 22 to everyone". */
  tell?(effects: Effect[]): string[];
  /** How its refusals read in a log, each with what a change's lines must hold to be a likely cause, or a test of the change. */
  refusals?: [said: RegExp, changed?: RegExp | ((effect: Effect, said: string) => boolean)][];
  /** What it logs for lack of other machines, which is no complaint on a clone. */
  cutOff?: RegExp[];
  /** Packages that may be removed and units that may stop, since a guard follows their job to whatever takes it over. */
  replaceable?: string[];
  /** Services that it loads and checks in its own way, and that are not to be reloaded when their configuration changes. */
  daemons?: string[];
  /** Other subsystems' resources that its probes and trials also depend on. */
  dependsOn?: RegExp;
  /** Places outside /etc, as shell patterns, whose every version is kept so that a change can be undone. */
  keeps?: string[];
  /** What its programs change, which tells a change's own work from what others did while it ran. */
  tools?: Tool[];
  /** Bash that defines `list_NAME`, which prints what it holds in the running kernel, and `restore_NAME TEXT`. */
  state?: string;
  /** On the files that `restore_NAME` makes anew, so that no version of them need be kept. */
  rebuilt?: RegExp;
  /** How it is turned off, which no plan from the model may do: by a command, by text in a file, or by stopping a unit. */
  turnedOffBy?: { command?: RegExp; text?: RegExp; stopped?: RegExp }[];
  /** Its programs, each with the arguments, joined by spaces, with which a manual's check may run it. */
  queries?: [program: string, args: RegExp][];
  /** Its programs whose arguments are the conditions of one rule, which would reach further without any of them. */
  takeOneRule?: string[];
  /** What it needs of the kernel or the machine, and some systems cannot have. */
  facilities?: Facility[];
  /** When its rules are worked on, told by what their checks read. */
  stages?: Partial<Record<Stage, RegExp>>;
  formats?: Format[];
  /** Files that an edit would not last in, each with what to do instead. */
  generated?: [files: RegExp, advice: string][];
  /** Lines that no pattern can place on another host, since their order matters or they describe this machine. */
  ownLines?: { files: RegExp; line?: RegExp }[];
  /** On the commands of DISA's check texts that ask the running system, and not its files. */
  liveCommands?: RegExp[];
  validators?: Validator[];
  /** Rebuilds its generated files once a plan has edited one of their sources. */
  regenerate?: Trigger;
  /** Makes it read what any change wrote, so that a lock-out or a rejected rule shows now and not at the next boot. */
  activate?: Trigger;
  /** Bash that a unit needs run before it is enabled, by the unit's name. */
  beforeEnabling?: Record<string, string>;
  site?: SiteValue[];
  /** Each reads whether a setting is in effect. */
  probes?: Probe[];
  /** Each tries whether a setting does what it is for. They run once the probes have found no gap. */
  trials?: Probe[];
  guards?: Guard[];
  /** Each names what a failing rule needs from a person before any fix could work. */
  prerequisites?: Prerequisite[];
  /** Each gives a fix for a failing rule that is gentler than content's fixes are known to be, or none. */
  remedies?: Remedy[];
  /** Each gives the steps that must go with any fix for a failing rule, to spare what this server does. */
  precautions?: Precaution[];
  /** Each says what a change that satisfies its rule has left to go wrong later. */
  looseEnds?: LooseEnds[];
}

export interface Facility {
  key: string;
  what: string;
  /** Bash that succeeds where the system cannot have it. */
  absent: string;
  neededBy: (tests: TestView[]) => boolean;
}

export interface Tool {
  /** Programs that change nothing but what `changes` matches, with spaces between. A change that runs one can be undone. */
  programs?: string;
  /** Other programs, and the units and packages that set them off. */
  others?: string;
  /** On the resources that they can change. */
  changes: RegExp;
  /** On the arguments with which they only read. */
  reads?: RegExp;
}

export type Remedy = (tests: TestView[], files: Files) => Step[];

export type Precaution = (tests: TestView[], view: View) => Promise<Step[]>;

export type LooseEnds = (
  change: { files: { path: string; before?: FileState; after?: FileState }[]; effects: Effect[] },
  view: View,
) => Promise<Gap[]>;

export type Prerequisite = (
  rule: { tests: TestView[]; prose: string; fix: string; warnings: string[] },
  view: View,
) => Promise<Obstacle | undefined>;

/** Something that worked before the run, and must work after each change. */
export interface Guard {
  name: string;
  /** On the changed resources that make it worth checking again. Without it, it is checked each time. */
  when?: RegExp;
  /** `unwanted` tells a unit or a package that the profile itself wants gone. */
  learn(view: View, unwanted: (name: string) => boolean): Promise<Recheck>;
}

/** `touched` holds the resources that changed, and is empty where anything may have. */
export type Recheck = (view: View, touched: string[]) => Promise<Harm[]>;

export interface Harm {
  text: string;
  /** Where the harm may be just what the rule demands: what a person can do about it. */
  choices?: string;
  /** It stops an `undo` too. Any other harm only warns then, since an undo is meant to loosen and to remove. */
  grave?: boolean;
  /** It is reported, and the change stays. */
  warning?: boolean;
}

export type Stage = 'services' | 'access' | 'audit' | 'locks' | 'database';

export interface Trigger {
  /** On a changed resource. */
  when: RegExp;
  script: string;
}

/** How one kind of file is built, so that a value can be set in it by its structure. */
export interface Format {
  files: RegExp;
  /** How a file of this format begins, whatever its name. */
  opening?: RegExp;
  /** Lines with one key set one thing. Undefined: the line stands for itself, beside any other. */
  key(line: string): string | undefined;
  /** From this line on, a new setting would be conditional or come too late. */
  end?: RegExp;
  /** The mode of a new file, if not 0644. */
  mode?: string;
  /** For a file in which a line's place has a meaning. These replace the plain way to set and to remove a line. */
  set?(lines: string[], line: string, replacing?: number): string[];
  remove?(lines: string[], index: number): string[];
  /** Why this is no line of such a file. */
  malformed?(line: string): string | undefined;
  /** Why an edit must not be made. Both texts are by path, and hold the files that `around` names. */
  unsafe?(before: Map<string, string>, after: Map<string, string>): string | undefined;
  around?: string[];
  /** Where a tool generates the file: the steps that have the tool make this edit. `texts` is as for `unsafe`. */
  throughTool?(path: string, after: string, texts: Map<string, string>): Step[] | undefined;
}

/** A program that judges its own configuration. */
export interface Validator {
  name: string;
  /** On the paths that make it worth asking. */
  reads: RegExp;
  /** How a file begins that it must accept before it is written, whatever its name. */
  opening?: RegExp;
  program: string;
  /** Bash. Its arguments are the changed files, where they are known. */
  command: string;
  /** It compares the files with what was generated from them, so it cannot judge a file that is not yet written. */
  afterwards?: boolean;
}

/** What only the site can know, told by the ids of a rule's values or by the rule's own words. */
export interface SiteValue {
  name: string;
  meaning: string;
  values?: RegExp;
  text?: RegExp;
  /** On what the check of a rule with no fix looks for. */
  checks?: RegExp;
  /** Makes the XCCDF value from the site's and the profile's, where the first does not simply replace the second. */
  merge?(given: string, usual: string): string;
  /** On the words of rules that use it when it is given, and do not wait for it. */
  optionalFor?: RegExp;
  format: RegExp;
  /** It is a list, with commas between its members. */
  several?: boolean;
  /** Where fixes write it, so that what they wrote for an earlier value is found again. */
  lines?: SiteLine[];
}

export interface SiteLine {
  files: RegExp;
  /** On a line. Its first group is the value, or one member of it. */
  value: RegExp;
  /** On what a rule checks, where the site value serves rules about different programs. */
  about?: RegExp;
  /** Neither a grade nor a plan may quote it. */
  secret?: boolean;
  /** Puts the present value in the place of an earlier one, where editing that line would not do. */
  renew?(path: string, earlier: string): Step[];
}

/** What a prerequisite answers where the operator has to act. */
export function waitFor(key: string, reason: string, wake: string): Obstacle {
  return { key, state: 'WAITING_FOR_OPERATOR', owner: 'operator', reason, wake };
}

/** A validator that is named for its command. */
export function validator(command: string, reads: RegExp, more: Partial<Validator> = {}): Validator {
  return { name: command, reads, program: command.split(' ')[0] ?? '', command, ...more };
}
