/** Needs about the lines of a file. */
import type { EntityView, TestView } from '../../scap/oval/types.js';
import { GRUB_MENU, isMenuSource } from '../../subsystems/boot/menu.js';
import { cronTable, isPeriodicJob } from '../../subsystems/cron/tables.js';
import { whyUnplannable } from '../../subsystems/index.js';
import { isComment, splitLines, squeeze } from '../../subsystems/lines.js';
import { isPamStack, parsePam } from '../../subsystems/pam/stack.js';
import { CONTENT, LINE, among, shape } from '../grammar.js';
import { clip, forPrompt } from '../prompt-text.js';
import { examplesIn } from './examples.js';
import { whyFragment } from './fragment.js';
import { pathsIn, proseOf } from '../rule-text.js';
import { type Situation, textsOf } from '../situation.js';
import { keyOf } from '../steps/edit.js';
import { fillText, isCommand, placeholder } from '../../subsystems/site.js';
import type { Step } from '../../subsystems/steps.js';
import type { Candidate, Need } from './need.js';
import { entity, finds, takesAnyText } from '../../scap/oval/entities.js';
import { isAt, newFileAt, placesOf, textObjects } from '../../scap/oval/places.js';
import { OPEN } from '../../scap/oval/sketch.js';
import { wantsNone } from './system.js';
import { atBound, extended, fromRule, outlines, sayBounds, withoutOffence } from './wording.js';

interface Subject {
  situation: Situation;
  pattern: string;
  /** On the value that the pattern picks out. */
  conditions: EntityView[];
  /** The guest's files that the test reads, with their lines that are not comments. */
  present: [path: string, lines: string[]][];
  /** Where a new line goes. */
  path: string;
}

const SHOWN = 4;

export function patternOf(test: TestView): string | undefined {
  return entity(textObjects(test)[0], 'pattern')?.values[0];
}

export function textNeed(test: TestView, situation: Situation): Need | undefined {
  const pattern = patternOf(test);
  const places = textObjects(test).flatMap(placesOf);
  if (!pattern || !places[0]) return undefined;
  const reads = (path: string): boolean => places.some((place) => isAt(path, place));
  const present = [...textsOf(situation)]
    .filter(([path]) => reads(path))
    .map(([path, text]): Subject['present'][0] => [path, splitLines(text).filter((line) => !isComment(line))]);
  const named = pathsIn(proseOf(situation.rule));
  const holder = present.find(([, lines]) => [...lines, lines.join('\n')].some((text) => finds(pattern, text)))?.[0];
  const isFolder = (path: string): boolean =>
    situation.files.get(path)?.kind === 'other' || named.some((other) => other.startsWith(`${path}/`));
  const path = holder ?? named.find((name) => reads(name) && !isFolder(name)) ?? newFileAt(places[0]);
  // One test often asks only that the line exists, and its twin what the value is.
  const twin = [test, ...situation.tests].find(
    (other) => patternOf(other) === pattern && other.states.length > 0 && !other.counts,
  );
  const conditions = (twin?.states.flat() ?? []).filter(({ name }) => /^(subexpression|text|value)$/.test(name));
  const subject = { situation, pattern, conditions, present, path };

  if (GRUB_MENU.test(path)) return menuNeed(subject, named);
  const generated = whyUnplannable(situation.files.get(path) ?? { path, real: path });
  if (generated) return { say: `${test.words}\n${generated}`, candidates: [], keywords: [] };
  if (test.type !== 'variable' && wantsNone(test)) return absenceNeed(subject);
  const fragment = whyFragment(path, situation);
  if (fragment) return { say: fragment, candidates: [], keywords: [] };
  const exists = situation.files.get(path)?.kind === 'text';
  const known = exists || named.includes(path) || places[0].includes('*') || cronTable(path) !== undefined;
  const wholeFile = isPeriodicJob(path) || (takesAnyText(pattern) && !isPamStack(path));
  return { ...(wholeFile ? fileNeed(subject) : lineNeed(subject)), doubtful: !known };
}

/** The boot menu is generated, so a line goes into the source that the rule names. */
function menuNeed(subject: Subject, named: string[]): Need {
  const source = named.find(isMenuSource);
  if (source) return lineNeed({ ...subject, path: source, present: [] });
  return { say: '', shapes: [], size: [0, 0], candidates: [{ steps: [] }], keywords: [] };
}

function absenceNeed({ pattern, present, situation }: Subject): Need | undefined {
  const offences = present.flatMap(([path, lines]) =>
    lines.filter((line) => finds(pattern, line)).map((line) => ({ path, line: squeeze(line) })),
  );
  if (offences.length === 0 || offences.some(({ line }) => forPrompt(line, situation.site) !== line)) return undefined;
  const steps = offences.map(({ path, line }): Step => {
    const shorter = withoutOffence(line, pattern);
    return shorter ? { step: 'set_line', path, replace: line, line: shorter } : { step: 'remove_line', path, line };
  });
  const forbidden = outlines(pattern, []).join(' or ');
  return {
    say: offences.map(({ path, line }) => `${path} must not hold "${forbidden}", but has: ${line}`).join('\n'),
    shapes: offences.flatMap(({ path, line }) => [
      shape('set_line', { path: among([path]), replace: among([line]), line: LINE }),
      shape('remove_line', { path: among([path]), line: among([line]) }),
    ]),
    size: [offences.length, offences.length],
    candidates: [{ steps }],
    keywords: [forbidden],
  };
}

/** The check takes the file as a whole: a banner, or a job of which it can only see that it is there. */
function fileNeed({ pattern, conditions, path, situation }: Subject): Need {
  const mode = isPeriodicJob(path) ? '0755' : '0644';
  const commands = isPeriodicJob(path) ? Object.keys(situation.site).filter(isCommand) : [];
  const jobs = commands.map((name) => `#!/bin/sh\n${placeholder(name)}`);
  const [content] = conditions.length > 0 ? outlines(pattern, conditions) : jobs;
  const settled = content !== undefined && !content.includes(OPEN);
  const purpose = isPeriodicJob(path)
    ? 'be a shell script that really does what the rule asks'
    : 'hold what the rule asks';
  return {
    say: settled ? `${path} must hold exactly this text: ${JSON.stringify(content)}` : `${path} must ${purpose}.`,
    shapes: [shape('write_file', { path: among([path]), content: CONTENT, mode: among([mode]) })],
    candidates: settled ? [{ steps: [{ step: 'write_file', path, content, mode }] }] : [],
    keywords: [path],
  };
}

function lineNeed(subject: Subject): Need {
  const { situation, pattern, conditions, path } = subject;
  const drawn = outlines(pattern, conditions);
  const drawnSection = /^\[([^\]\n]+)\]\n/.exec(drawn[0] ?? '')?.[1];
  const section = drawnSection?.includes(OPEN) ? (sectionFor(subject, drawn[0] ?? '') ?? drawnSection) : drawnSection;
  const bodies = drawn.map((outline) => (section === undefined ? outline : outline.slice(outline.indexOf('\n') + 1)));
  const [outline = ''] = bodies;
  const keywords = outline.replaceAll(OPEN, ' ').match(/[A-Za-z/][\w./-]{2,}/g) ?? [];
  const now = related(subject, outline, keywords);

  const header = section === undefined ? '' : `[${section}]\n`;
  const fits = (line: string): boolean => finds(pattern, `\n${header}${fillText(line, situation.site)}\n`);
  const setting = (line: string): Candidate => ({
    steps: [{ step: 'set_line', path, ...(section && { section }), line }],
  });
  const quoted = fromRule(situation, path, outline).filter(fits);
  const grown = now.flatMap((line) => extended(line, header, pattern, conditions, quoted));
  // The rule's list would take the place of the server's own.
  const examples = (grown.some(fits) ? [] : quoted).map((line) => ({
    line,
    words: examplesIn(line, header, pattern, situation),
  }));
  const spelled = grown.length > 0 ? grown : bodies.filter((line) => isSpelledOut(line, subject));

  const stacked = isPamStack(path) ? stackCandidate(outline, subject) : [];

  const block = quoted.length === 0 ? blockIn(fromRule(situation, path, outline), fits) : undefined;
  const count = (block ?? outline).split('\n').length;

  const bounds = sayBounds(conditions);
  const bounded = atBound(outline, conditions);
  const example = block ?? (bounded.includes(OPEN) || cronTable(path) ? quoted[0] : undefined) ?? bounded;
  const candidates = [
    ...examples.flatMap(({ line, words }) => (words.length > 0 ? [] : { ...setting(line), quoted: true })),
    ...spelled.filter(fits).map(setting),
    ...stacked,
  ];
  const [shown] = candidates.length === 0 ? examples : [];
  const doubt = section?.includes(OPEN)
    ? { line: example, reason: `"${example}" belongs in a section of ${path}, and nothing says in which.` }
    : shown && {
        line: shown.line,
        reason: `The rule shows "${shown.line}" for ${path}. Nothing says that ${shown.words.join(', ')} is right for this server.`,
      };
  return {
    say: [
      `${path}${header && `, section [${section}],`} needs ${count > 1 ? 'lines' : 'a line'} like \`${example}\``,
      bounds && `, with a value of ${bounds}`,
      ...now.map((line, index) => `${index === 0 ? '. It now has' : ' and'} \`${clip(line, 200)}\``),
    ].join(''),
    shapes: [shape('set_line', { path: among([path]), ...(section && { section: among([section]) }), line: LINE })],
    size: [block ? count : 1, count],
    ...(doubt ? { candidates: [], doubt: { ...doubt, section } } : { candidates }),
    keywords,
    blanks: outline.split(OPEN).length - 1,
  };
}

/** Where the check leaves the section open: the one that sets this already, or else the one with settings of its family. */
function sectionFor({ present, path }: Subject, outline: string): string | undefined {
  const [, name = '', family = ''] = /\n(([A-Za-z]+_)?[\w.-]*)/.exec(outline) ?? [];
  const sections = (present.find(([one]) => one === path)?.[1] ?? []).join('\n').split(/^\s*(?=\[)/m);
  const holding = (start: string): string[] =>
    sections
      .filter((text) => start !== '' && splitLines(text).some((line) => line.trim().startsWith(start)))
      .flatMap((text) => /^\[(.+)\]/.exec(text)?.[1] ?? []);
  return [holding(name), holding(family)].find((names) => names.length === 1)?.[0];
}

/** The fewest neighbouring lines of the rule's text that satisfy the pattern together. */
function blockIn(lines: string[], fits: (text: string) => boolean): string | undefined {
  const blocks = [2, 3, 4].flatMap((size) => lines.map((_, at) => lines.slice(at, at + size).join('\n')));
  return blocks.find(fits);
}

/** The present lines that set the same thing, or come close. */
function related({ pattern, present, path }: Subject, outline: string, keywords: string[]): string[] {
  const key = keyOf(path, outline);
  const modules = isPamStack(path) ? keywords.filter((word) => word.startsWith('pam_')) : [];
  const close = (line: string): boolean =>
    finds(pattern, line) ||
    (key !== undefined && keyOf(path, line) === key) ||
    modules.some((name) => line.includes(name));
  return [...new Set(present.flatMap(([, lines]) => lines.filter(close).map(squeeze)))].slice(0, SHOWN);
}

/**
 * A pattern is only evidence of a line where it leaves nothing open, the line is one keyword with at most one value,
 * and the rule's text or the file knows that keyword. Anything looser can be satisfied by junk.
 */
function isSpelledOut(line: string, { pattern, path, situation }: Subject): boolean {
  const known = `${proseOf(situation.rule)} ${textsOf(situation).get(path)}`.toLowerCase().split(/[^\w./-]+|\.(?=\s)/);
  const keyword = /^([\w./-]+)(?:(?: ?= ?| )[\w./,@:-]+)?$/.exec(line)?.[1];
  const anchored = !finds(pattern, `junk ${line}\n`);
  return anchored && !cronTable(path) && keyword !== undefined && known.includes(keyword.toLowerCase());
}

/** The PAM lines that a pattern gives in full, for modules that the rule names. The others mark their places. */
function stackCandidate(outline: string, { path, situation }: Subject): Candidate[] {
  const named = (line: string): boolean =>
    proseOf(situation.rule).includes(parsePam(line)?.module.replace('.so', '') ?? '\0');
  const steps = outline
    .split('\n')
    .filter(named)
    .map((line): Step => ({ step: 'set_line', path, line }));
  return steps.length > 0 && !outline.includes(OPEN) ? [{ steps }] : [];
}
