/** A pattern can be satisfied by a line that does nothing. These checks hold a plan to the file's syntax and the rule. */
import { PACKAGE_TYPES } from '../oval/influence.js';
import { editText, keyOf, splitLines, whyLossy } from './edit.js';
import { whyUnfaithful } from './faithful.js';
import { whyGenerated } from './files.js';
import { ACCOUNTS } from './needs/places.js';
import { parsePam } from './pam.js';
import { holdsHidden } from './redact.js';
import { worldAfter } from './rehearsal.js';
import { proseOf, quotedLines } from './rule-text.js';
import { parseScript } from './shell.js';
import { PLACEHOLDER, placeholder, siteProblem } from './site.js';
import { textsOf, type Situation } from './situation.js';
import { editsFile, type FileStep, type Step, type StepOf } from './steps.js';
import { cronCommand, cronTable, isComment, isPamStack, isPeriodicJob, words } from './syntax.js';

const UNFINISHED = /<[\w -]+>|\.\.\.|\\[sSdb]|\(\?|\[\^|^\^|\/path\/to\/|\bexample\.(com|org)/;
const IDLE = /^(echo|printf|true|:|exit|set|cd|touch|sleep|date|mkdir|ls|cat|test|\[|<|ch(mod|own)|export)$/;
const CARRIES_AWAY = /^(scp|sftp|rsync|ssh|logger)$/;
const AUDIT_RULE =
  /^(-[aA] \w+,\w+( -[SFCk] ?\S+)+|-w \/\S*( -p [rwxa]+)?( -k \S+| -F key=\S+)*|-[befr] \d+|-[Dic]|--[\w-]+( \d+)?)$/;

/** Why the plan is no true fix, even if the check would pass. */
export async function whyNotGenuine(steps: Step[], situation: Situation): Promise<string | undefined> {
  for (const step of steps) {
    const problem =
      siteProblem(step, situation.site) ?? (editsFile(step) ? await fileProblem(step, situation) : undefined);
    if (problem) return problem;
  }
  return unusedSiteValue(steps, situation) ?? fragmentIn(steps, situation);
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

/** One line does not make a main configuration file, unless the rule says to add it or a package brings the rest. */
export function whyFragment(path: string, { files, rule, tests }: Situation): string | undefined {
  const isMain = /^\/etc\/[^/.]+\/[^/]+\.conf$/.test(path);
  const awaitsPackage = tests.some((test) => test.unmet && PACKAGE_TYPES.includes(test.type));
  if (!isMain || files.get(path)?.kind !== 'absent' || awaitsPackage) return undefined;
  if (/\b(add|create)\b/i.test(proseOf(rule))) return undefined;
  return `${path} does not exist, and one line would not make it work: install or create the whole file first.`;
}

function unusedSiteValue(steps: Step[], situation: Situation): string | undefined {
  const written = JSON.stringify(steps);
  const edited = Object.values(worldAfter(steps, situation).files);
  const unused = Object.entries(situation.site).find(
    ([name, value]) => !written.includes(`site.${name}`) && !edited.some(({ text }) => text?.includes(value)),
  );
  return unused && `The plan must use ${placeholder(unused[0])}, written just so, and no example in its place.`;
}

async function fileProblem(step: FileStep, situation: Situation): Promise<string | undefined> {
  const { path } = step;
  const generated = whyGenerated(situation.files.get(path) ?? { path, real: path });
  if (generated) return generated;
  if (ACCOUNTS.test(path)) return `${path} must not be edited: use a shell step with usermod, groupadd or the like.`;
  if (step.step === 'remove_line') {
    return /\bpam_(unix|deny)\.so/.test(step.line)
      ? `Logins depend on "${step.line}": change it with set_line.`
      : undefined;
  }
  const text = step.step === 'set_line' ? step.line : step.content;
  if (holdsHidden(text)) return 'The plan holds text that was hidden as a secret: leave that line alone.';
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
    return lostArguments(step, before ?? '');
  }
  return isPeriodicJob(path) ? jobProblem(step, situation) : whyLossy(step, before);
}

function lineProblem(path: string, line: string, situation: Situation): string | undefined {
  const blank = UNFINISHED.exec(line)?.[0];
  if (blank && !textsOf(situation).get(path)?.includes(line)) {
    return `"${line}" holds "${blank}", which is part of a pattern or an example: write the real line.`;
  }
  if (isPamStack(path) && !parsePam(line) && !line.startsWith('@include')) {
    return `"${line}" is no PAM line, which has a type, a control and a module.`;
  }
  if (/\/audit\/.*\.rules$/.test(path) && !AUDIT_RULE.test(words(line).join(' '))) return `"${line}" is no audit rule.`;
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

async function jobProblem(
  { path, content, mode }: StepOf<'write_file'>,
  situation: Situation,
): Promise<string | undefined> {
  if (!/^#! ?\/(usr\/)?bin\/(env )?(ba)?sh\b/.test(content) || !(parseInt(mode, 8) & 0o100)) {
    return `${path} only runs if its first line is #!/bin/sh and its mode is 0755.`;
  }
  const { commands } = await parseScript(content.replace(PLACEHOLDER, 'site.$1'));
  const working = commands.filter(([name = '']) => !IDLE.test(name));
  if (working.length === 0) return `${path} does nothing that the rule asks for.`;
  // The check sees only that the script exists, so what it runs must come from the rule or act on the site's value.
  const prose = proseOf(situation.rule);
  const grounded = working.some(([name = '', ...args]) =>
    CARRIES_AWAY.test(name)
      ? args.some((arg) => arg.includes('site.'))
      : prose.includes(`/${name} `) || name.startsWith('site.'),
  );
  if (!grounded)
    return `Nothing shows that ${path} does what the rule asks: it runs no command of the rule's, and sends nothing to a site value.`;
  return working.map((command) => missingOptions(command, situation)).find(Boolean);
}

/** The kernel's command line is one setting that holds many, and the guest may not boot without the others. */
function lostArguments({ path, line }: StepOf<'set_line'>, before: string): string | undefined {
  const key = keyOf(path, line);
  const present = key?.startsWith('grub_cmdline') && splitLines(before).find((other) => keyOf(path, other) === key);
  const names = words(/"(.*)"/.exec(present || '')?.[1] ?? '').map((word) => word.replace(/=.*/, ''));
  return names.some((name) => !line.includes(name)) ? `Keep the present arguments: ${present}` : undefined;
}
