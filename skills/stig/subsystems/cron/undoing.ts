/** A job that sets a value back next week would pass every check that is made tonight. */
import type { World } from '../../scap/oval/types.js';
import { readArguments, readSed } from '../../shell/options.js';
import { type Command, spelledInLine } from '../../shell/spelled.js';
import { ANY } from '../../shell/text.js';
import { type Files, type Gap, type Probe, type View, satisfied, subjectOf, textsOf } from '../evidence.js';
import { isComment, splitLines, squeeze } from '../lines.js';
import { cronCommand, cronTable, isPeriodicJob } from './tables.js';

const JOBS = /^\/(?:etc\/cron(?:tab$|\.\w+\/[^/]+$)|var\/spool\/cron\/)/;
/** Every grade reads all the jobs, so only the lines that name one of these programs are parsed. */
const CHANGES = /\b(?:sed|sysctl|chmod|cp)\b/;

interface JobLine {
  path: string;
  line: string;
  code: string;
}

function linesOfScript(path: string, text: string): JobLine[] {
  return splitLines(text).flatMap((line) => (isComment(line) ? [] : { path, line: squeeze(line), code: line }));
}

/** The lines of cron's jobs, and of the scripts that they call by their paths. */
function scheduled(files: Files): JobLine[] {
  const own = [...textsOf(files, JOBS)].flatMap(([path, text]) => {
    const lines = linesOfScript(path, text);
    if (isPeriodicJob(path)) return parseInt(files.file(path)?.mode ?? '', 8) & 0o111 ? lines : [];
    return cronTable(path) ? lines.map((one) => ({ ...one, code: cronCommand(path, one.code) ?? '' })) : [];
  });
  const called = new Set(own.flatMap(({ code }) => /^\s*(\/\S+)/.exec(code)?.[1] ?? []));
  // Any shell's script can undo a setting, also one that stigwright would not edit.
  const scripts = [...called].filter((path) => /^#!.*sh\b/.test(files.text(path) ?? ''));
  return [...own, ...scripts.flatMap((path) => linesOfScript(path, files.text(path) ?? ''))];
}

/** What one command would change, where that can be told without running it. `matters` picks what is worth asking. */
async function effectOf({ program, args }: Command, view: View, matters: (name: string) => boolean): Promise<World[]> {
  const sed = program === 'sed' ? readSed(args) : undefined;
  const operands = sed ? [sed.scripts.join('\n'), ...sed.operands] : readArguments(args).operands;
  const [first = '', ...rest] = operands;
  const paths = rest.filter((path) => path.startsWith('/') && matters(path));
  if (program === 'sysctl') {
    const pairs = operands
      .map((pair) => pair.split('='))
      .filter(([key = '', value]) => value && !value.includes(ANY) && matters(key));
    return pairs.map(([key = '', value = '']) => ({ sysctls: { [key]: value } }));
  }
  if (program === 'chmod' && /^[0-7]+$/.test(first))
    return paths.map((path) => ({ files: { [path]: { mode: parseInt(first, 8) } } }));
  const inPlace = sed?.has('i', 'in-place');
  if (!inPlace && !(program === 'cp' && rest.length === 1)) return [];
  const worlds: World[] = [];
  for (const path of paths) {
    // With --sandbox, sed can neither write a file nor run a command.
    const extended = sed?.has('E', 'r', 'regexp-extended') ? '-E' : '';
    const read = inPlace ? `sed --sandbox ${extended} -e "$1" -- "$2"` : 'head -c 1M -- "$1"';
    const text = await view.ask(`${read} 2>/dev/null && echo '== end' || echo failed`, first, path);
    if (text.endsWith('== end')) worlds.push({ files: { [path]: { text: text.slice(0, -'== end'.length) } } });
  }
  return worlds;
}

/** It says nothing unless the scanner would fail the rule after one of the jobs' commands. */
export const undoneByJobs: Probe = async (tests, view, demand) => {
  const lines = scheduled(view.files).filter(({ code }) => CHANGES.test(code));
  if (lines.length === 0) return undefined;
  const read = satisfied(tests).flatMap(({ items }) => items.flatMap(({ filepath = [] }) => filepath));
  const subject = [subjectOf(tests), ...read].join('\n');
  const folderOf = (path: string): string => /^\/.*\.d(?=\/)/.exec(path)?.[0] ?? path;
  const matters = (name: string): boolean => subject.includes(folderOf(name));
  const gaps: Gap[] = [];
  for (const { path, line, code } of lines) {
    const worlds: World[] = [];
    for (const command of spelledInLine(code)?.commands ?? []) worlds.push(...(await effectOf(command, view, matters)));
    if (worlds.some((world) => demand.wouldFail(world)))
      gaps.push({ text: `a scheduled job undoes it: ${path} has "${line}"`, paths: [path], line });
  }
  return gaps.length > 0 ? { asked: "cron's jobs", gaps } : undefined;
};
