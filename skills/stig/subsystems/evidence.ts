/** How probes, trials and guards see the guest, and what they answer with. */
import type { FileState } from '../host/ssh/file-state.js';
import { quote } from '../host/ssh/connection.js';
import { linesOf, sectionsOf } from '../host/ssh/scripts.js';
import { finds } from '../scap/oval/entities.js';
import type { Step } from './steps.js';
import type { TestView, World } from '../scap/oval/types.js';

/** The appliance's picture of the guest, which costs no question. */
export interface Files {
  /** The configuration files whose paths fit. */
  paths(pattern: RegExp): string[];
  text(path: string): string | undefined;
  /** Of a resource that is no file, such as `mount:/tmp`. */
  value(resource: string): string | undefined;
  file(path: string): FileState | undefined;
  /** Configuration, programs, libraries and logs, by path. */
  all(): Map<string, FileState>;
}

export class NoAnswer extends Error {}

export interface View {
  files: Files;
  /**
   * The output of a command that leaves the guest as it was. Within one view, each is run once. It throws `NoAnswer`
   * where the command is missing, hangs or says nothing. Any other failure is text, so only a known answer may pass.
   */
  ask(script: string, ...args: string[]): Promise<string>;
  /** The server that has the peers and the users. Where the guest is its clone, that is another machine. */
  server: Pick<View, 'ask'>;
  user: string;
  site: Record<string, string>;
}

export interface Gap {
  text: string;
  /** The files that decide it. */
  paths?: string[];
  /** The line that decides it, where a waiver could name that alone. */
  line?: string;
  /** Nothing is wrong that a reboot would not put right. */
  untilReboot?: boolean;
  /** What closes it, where that follows from the cause. */
  cure?: Step[];
}

/** What a rule asks for, beyond its tests. */
export interface Demand {
  prose: string;
  /** Whether the scanner would certainly fail the rule after this change. */
  wouldFail(world: World): boolean;
}

/**
 * Compares what satisfied the scanner with what the system does. Undefined where it has nothing to say of the rule;
 * otherwise what was asked or tried, and each difference.
 */
export type Probe = (
  tests: TestView[],
  view: View,
  demand: Demand,
) => Promise<{ asked: string; gaps: Gap[] } | undefined>;

/** For a script that prints parts, each after a line `== name`. It ends with `== end`, or it did not finish. */
export async function askSections(
  view: Pick<View, 'ask'>,
  script: string,
  ...args: string[]
): Promise<Map<string, string>> {
  const answer = await view.ask(script, ...args);
  const parts = sectionsOf(Buffer.from(`${answer}\n`));
  if (!parts.has('end')) throw new NoAnswer(`a script on the guest did not finish: ${answer.slice(-300)}`);
  return parts;
}

/** As `askSections`, where a part that is missing is empty. */
export async function askParts(
  view: Pick<View, 'ask'>,
  script: string,
  ...args: string[]
): Promise<(name: string) => string> {
  const parts = await askSections(view, script, ...args);
  return (name) => parts.get(name) ?? '';
}

/** A cure that runs one of a subsystem's scripts. */
export function scriptStep(script: string, ...args: string[]): Step {
  return { step: 'shell', script: args.length > 0 ? `set -- ${args.map(quote).join(' ')}\n${script}` : script };
}

/** A cure for a program that reads another file than the check does. The last line wins, so no other need go. */
export function appended(path: string, line: string): Step {
  return scriptStep(String.raw`[ "$(tail -n 1 "$1")" = "$2" ] || printf '\n%s\n' "$2" >>"$1"`, path, line);
}

export function textsOf(files: Files, pattern: RegExp): Map<string, string> {
  return new Map(files.paths(pattern).map((path) => [path, files.text(path) ?? '']));
}

/** The lines of these files that are no comments, in the order of their paths. */
export function linesIn(files: Files, pattern: RegExp): { path: string; line: string }[] {
  return [...textsOf(files, pattern)].flatMap(([path, text]) =>
    linesOf(text).flatMap((line) => (line.startsWith('#') ? [] : { path, line })),
  );
}

export function satisfied(tests: TestView[]): TestView[] {
  return tests.filter((test) => test.result === 'true' && test.wanted && !test.escape);
}

/** The whole lines, in files of this kind, on which the scanner's pass rests. */
export function evidenceLines(tests: TestView[], files: RegExp, view: View): { path: string; line: string }[] {
  const found = new Map<string, { path: string; line: string }>();
  for (const item of satisfied(tests).flatMap((test) => test.items)) {
    const path = item.filepath?.[0] ?? '';
    if (!files.test(path)) continue;
    const lines = linesOf(view.files.text(path) ?? '').filter((line) => !line.startsWith('#'));
    for (const matched of linesOf(item.text?.[0] ?? '')) {
      const whole = lines.includes(matched) ? [matched] : lines.filter((line) => line.includes(matched));
      for (const line of whole) found.set(line, { path, line });
    }
  }
  return [...found.values()];
}

/** A check that takes a list apart tests a variable, and its result does not show the line that the list came from. */
export function linesBehindVariables(tests: TestView[], files: RegExp, view: View): { path: string; line: string }[] {
  const patterns = satisfied(tests)
    .filter(({ type }) => type === 'variable')
    .flatMap(({ sources }) => sources.flatMap(({ entities }) => entities.filter(({ name }) => name === 'pattern')));
  if (patterns.length === 0) return [];
  return linesIn(view.files, files).filter(({ line }) => patterns.some(({ values }) => finds(values[0], line)));
}

/** The words of the patterns and values that the tests look for. */
export function wantedText(tests: TestView[]): string {
  return tests
    .flatMap((test) => [...test.objects.flatMap((object) => object.entities), ...test.states.flat()])
    .flatMap((entity) => entity.values)
    .join('\n');
}

/** What a rule is about: `wantedText` and what its variables are read from, without the patterns' escapes. */
export function subjectOf(tests: TestView[]): string {
  const own = tests.filter((test) => !test.escape);
  const read = own.flatMap((test) => test.sources).flatMap(({ entities }) => entities.flatMap(({ values }) => values));
  return [wantedText(own), ...read]
    .join('\n')
    .replace(/\\[a-zA-Z]/g, ' ')
    .replaceAll('\\', '');
}

/** The names that tests of these types look up, such as packages. */
export function namesTested(tests: TestView[], types: string[], entity: string): string[] {
  const objects = tests.filter((test) => types.includes(test.type) && !test.escape).flatMap((test) => test.objects);
  const entities = objects.flatMap((object) => object.entities).filter(({ name }) => name === entity);
  return [...new Set(entities.flatMap(({ values }) => values))];
}
