/** A pattern can be satisfied by a line that does nothing. These checks hold a plan to the file's syntax and the rule. */
import { whyFragment } from '../needs/fragment.js';
import { REDACTED } from '../../../../appliance/sdk.js';
import { spelledIn } from '../../shell/spelled.js';
import { cronCommand, cronTable, isPeriodicJob } from '../../subsystems/cron/tables.js';
import { formatOf, whyUnplannable } from '../../subsystems/index.js';
import { isComment, splitLines, words } from '../../subsystems/lines.js';
import { ACCOUNTS } from '../../scap/oval/places.js';
import { proseOf, quotedLines } from '../rule-text.js';
import { type Situation, textsOf } from '../situation.js';
import { editText, whyLossy, whyUnsafe } from '../steps/edit.js';
import { PLACEHOLDER, fillStep, placeholder, siteProblem } from '../../subsystems/site.js';
import { type FileStep, type Step, type StepOf, editsFile } from '../../subsystems/steps.js';
import { whyUnfaithful } from './faithful.js';
import { worldAfter } from './rehearsal.js';

const UNFINISHED =
  /<[\w -]+>|\.\.\.|\\[sSdb]|\(\?|\[\^|^\^|\/path\/to\/|\bexample\.(com|org)|change_?me|\[[a-z]+( \w+)+\]/;
const IDLE = /^(echo|printf|true|:|exit|set|cd|touch|sleep|date|mkdir|ls|cat|test|\[|ch(mod|own)|export)$/;

/** Why the plan is no true fix, even if the check would pass. */
export function whyNotGenuine(steps: Step[], situation: Situation): string | undefined {
  return (
    stepProblem(steps, situation) ??
    unusedSiteValue(steps, situation) ??
    fragmentIn(steps, situation) ??
    unsafeEdit(steps, situation)
  );
}

/** The part of that which holds for any edit, whether or not it is the rule's fix. */
export function whyHarmful(steps: Step[], situation: Situation): string | undefined {
  return stepProblem(steps, situation) ?? unsafeEdit(steps, situation);
}

function stepProblem(steps: Step[], situation: Situation): string | undefined {
  for (const step of steps) {
    const problem = siteProblem(step, situation.site) ?? (editsFile(step) ? fileProblem(step, situation) : undefined);
    if (problem) return problem;
  }
  return undefined;
}

/** A file that the brief did not read is judged when it is edited. */
function unsafeEdit(steps: Step[], situation: Situation): string | undefined {
  const edits = steps.filter(editsFile).filter(({ path }) => situation.files.has(path));
  return whyUnsafe(
    edits.map((step) => fillStep(step, situation.site)),
    textsOf(situation),
  );
}

function fragmentIn(steps: Step[], situation: Situation): string | undefined {
  if (steps.some((step) => step.step === 'shell' || (step.step === 'package' && step.state === 'installed'))) return;
  const isWhole = (step: Step): boolean =>
    step.step === 'write_file' && splitLines(step.content).filter((line) => !isComment(line)).length > 1;
  return steps
    .flatMap((step) => (step.step === 'set_line' || step.step === 'write_file' ? step.path : []))
    .filter((path) => !steps.some((step) => editsFile(step) && step.path === path && isWhole(step)))
    .map((path) => whyFragment(path, situation))
    .find(Boolean);
}

function unusedSiteValue(steps: Step[], situation: Situation): string | undefined {
  const written = JSON.stringify(steps);
  const edited = Object.values(worldAfter(steps, situation).files);
  const unused = Object.entries(situation.site).find(
    ([name, value]) => !written.includes(`site.${name}`) && !edited.some(({ text }) => text?.includes(value)),
  );
  return unused && `The plan must use ${placeholder(unused[0])}, written just so, and no example in its place.`;
}

function fileProblem(step: FileStep, situation: Situation): string | undefined {
  const { path } = step;
  const generated = whyUnplannable(situation.files.get(path) ?? { path, real: path });
  if (generated) return generated;
  if (ACCOUNTS.test(path)) return `${path} must not be edited: use a shell step with usermod, groupadd or the like.`;
  if (step.step === 'remove_line') {
    return /\bpam_(unix|deny)\.so/.test(step.line)
      ? `Logins depend on "${step.line}": change it with set_line.`
      : undefined;
  }
  const text = step.step === 'set_line' ? step.line : step.content;
  if (text.includes(REDACTED)) return 'The plan holds text that was hidden as a secret: leave that line alone.';
  const before = textsOf(situation).get(path);
  if (step.step === 'set_line' && isComment(text)) return `"${text}" is a comment, which sets nothing.`;
  if (step.step === 'set_line' && /^\s*\[.*\]\s*$/.test(text))
    return `"${text}" only opens a section, and sets nothing.`;
  if (/^\/etc\/(systemd|sssd|dconf\/db\/[^/]+\/(?!locks))/.test(path) && !/^\[/m.test(editText(before, step) ?? '')) {
    return `A setting in ${path} only counts inside a section.`;
  }
  const malformed = splitLines(text)
    .filter((line) => !isComment(line))
    .map((line) => lineProblem(path, line.trim(), situation) ?? whyUnfaithful(line, situation))
    .find(Boolean);
  if (malformed) return malformed;
  if (step.step === 'set_line') {
    if (isPeriodicJob(path) && before === undefined) return `${path} must be an executable script: use write_file.`;
    return undefined;
  }
  return isPeriodicJob(path) ? jobProblem(step, situation) : whyLossy(step, before);
}

function lineProblem(path: string, line: string, situation: Situation): string | undefined {
  const blank = UNFINISHED.exec(line)?.[0];
  if (blank && !textsOf(situation).get(path)?.includes(line)) {
    return `"${line}" holds "${blank}", which is part of a pattern or an example: write the real line.`;
  }
  const malformed = formatOf(path)?.malformed?.(line);
  if (malformed) return malformed;
  if (!cronTable(path) || /^\w+=/.test(line)) return undefined;
  const command = cronCommand(path, line);
  if (cronTable(path) === 'system' && command === undefined) return `"${line}" needs a schedule, a user and a command.`;
  if (command === undefined || (cronTable(path) === 'user' && /^root\s/.test(command))) {
    return `"${line}" needs a schedule and then the command; ${path} takes no user name.`;
  }
  return missingOptions(words(command), situation);
}

/** A scheduled command is only the one that the rule means if it has the options that the rule gives it. */
function missingOptions([program = '', ...args]: string[], { rule }: Situation): string | undefined {
  const name = program.replace(/.*\//, '');
  const example = quotedLines(rule)
    .map((line) => words(cronCommand('/etc/crontab', line) ?? line))
    .find(([first = '']) => first.replace(/.*\//, '') === name);
  const missing = example?.filter((word) => word.startsWith('-') && !args.some((arg) => arg.startsWith(word))) ?? [];
  return missing.length > 0 ? `The rule runs ${name} as: ${example?.join(' ')}` : undefined;
}

function jobProblem({ path, content, mode }: StepOf<'write_file'>, situation: Situation): string | undefined {
  if (!/^#! ?\/(usr\/)?bin\/(env )?(ba)?sh\b/.test(content) || !(parseInt(mode, 8) & 0o100)) {
    return `${path} only runs if its first line is #!/bin/sh and its mode is 0755.`;
  }
  const { commands } = spelledIn(content.replace(PLACEHOLDER, 'site.$1'));
  const working = commands.filter(({ program }) => !IDLE.test(program));
  if (working.length === 0) return `${path} does nothing that the rule asks for.`;
  // The check sees only that the script exists, so what it runs must come from the rule or from the site.
  const prose = proseOf(situation.rule);
  if (!working.some(({ program }) => prose.includes(`/${program} `) || program.startsWith('site.'))) {
    return `Nothing shows that ${path} does what the rule asks: it runs no command of the rule's or of the site's.`;
  }
  return working.map(({ program, args }) => missingOptions([program, ...args], situation)).find(Boolean);
}
