import type { Element } from '../../xml/parse.js';

/** OVAL's results, with "error" and "not evaluated" counted as unknown. */
export type Truth = 'true' | 'false' | 'unknown' | 'not applicable';

export type Verdict = 'pass' | 'fail' | 'unknown';

export interface NamedAccount {
  kind: 'user' | 'group';
  name: string;
}

/** One condition of an object or a state. */
export interface EntityView {
  name: string;
  /** "equals", "pattern match", "less than or equal" and so on. Patterns are PCRE: see `translatePattern`. */
  operation: string;
  datatype: string;
  /** Variables are resolved. Empty where one has no known value, and for a nil entity. */
  values: string[];
  /** What the content calls the variable that the values come from. */
  variable?: string;
  /** Of a uid or a gid: whose it is, where the variable looks it up by name. */
  account?: NamedAccount;
  /** A nil `filename` means the directory itself. */
  nil?: boolean;
}

export interface ObjectView {
  entities: EntityView[];
  behaviors: Record<string, string>;
  /** Those of the enclosing sets are included. */
  filters: { action: 'include' | 'exclude'; entities: EntityView[] }[];
}

/** What the scanner collected, by entity name. An entity can repeat, as `subexpression` does. */
export type Item = Record<string, string[]>;

export interface TestView {
  id: string;
  /** Without the suffix: "textfilecontent54", "file", "dpkginfo". */
  type: string;
  result: Truth;
  /** False under an odd number of negations. */
  wanted: boolean;
  /** It is one of the reasons why the check does not pass. With no results, so is each that needs the target. */
  unmet: boolean;
  /** The unmet ORs above it, outermost first. One option of each `choice` is enough; option 0 is the likeliest. */
  alternatives: { choice: number; option: number }[];
  /** It only lets the rule off ("sshd is not installed", "is a container"), so it is no way to comply. */
  escape: boolean;
  /** There are no plain words for this type: it is shown as written. */
  raw: boolean;
  /** OVAL's `check_existence`: "at_least_one_exists", "none_exist" and so on. */
  existence: string;
  /** How many items must satisfy the states: "all", "at least one", "only one", "none satisfy". */
  check: string;
  /** Several where the object is a set. */
  objects: ObjectView[];
  /** The objects whose items feed its variables. */
  sources: (ObjectView & { type: string })[];
  states: EntityView[][];
  /** Its states are about how many lines there are, and say nothing of their values. */
  counts: boolean;
  items: Item[];
  /** The test in plain words: what is there, and what is wanted. */
  words: string;
}

export interface Finding {
  tests: TestView[];
  /** One line for each unmet criterion. The text comes from the content and the target. */
  unmet: string[];
}

export interface Reads {
  /**
   * Whether a change to `file:/abs/path`, `package:NAME`, `unit:NAME`, `sysctl:KEY`, `mount:/path` or `module:NAME`
   * could alter the verdict. In doubt it says true.
   */
  touches(resource: string): boolean;
  /** It walks a large tree, so it is slow to grade. */
  walks: boolean;
  /** The literal names that it tests. */
  packages: string[];
  paths: string[];
}

/** What is left out stays as the scanner recorded it. */
export interface FileChange {
  /** The whole new text; null where it changes in a way that is not known. */
  text?: string | null;
  /** Permission bits, such as 0o640. */
  mode?: number;
  /** Null for an owner that changes to a name whose number is not known. */
  uid?: number | null;
  gid?: number | null;
  /** For a path that the scanner has not recorded; a regular file if left out. */
  type?: 'regular' | 'directory' | 'symbolic link';
}

/** Only what a plan would change. */
export interface World {
  /** By absolute path; null removes the file. */
  files?: Record<string, FileChange | null>;
  /** Whether the package is installed. */
  packages?: Record<string, boolean>;
  /** A name without a suffix is a service. */
  units?: Record<string, { active?: boolean; enabled?: boolean; masked?: boolean }>;
  /** Values in the running kernel. */
  sysctls?: Record<string, string>;
  /** The change has been made and seen, so the files that a tool generated from the others are listed too. */
  seen?: boolean;
}

export interface Rehearsal {
  result: Verdict;
  /** The criteria that would certainly stay unmet. */
  unmet: string[];
}

/** One OVAL definition, and the values that XCCDF exports to its external variables. */
export interface OvalCheck {
  /** The `oval_definitions` element that holds it. */
  document: Element;
  definition: string;
  variables: Record<string, string[]>;
}
