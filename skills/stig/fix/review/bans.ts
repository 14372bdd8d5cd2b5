import { posix } from 'node:path';
import { isSecretFile } from '../../../../appliance/sdk.js';
import { type Command, type Spelled, spelledIn, spelledInLine } from '../../shell/spelled.js';
import { ANY, FRESH, NAME } from '../../shell/text.js';
import { cronCommand } from '../../subsystems/cron/tables.js';
import { words } from '../../subsystems/lines.js';
import { SCRIPTS, SHEBANG } from '../../subsystems/shell/scripts.js';
import { PLACEHOLDER } from '../../subsystems/site.js';
import { type Step, quotesSecret } from '../../subsystems/steps.js';
import { type Ban, BANS } from './ban-list.js';

/** One thing that a step does, in the terms that bans are written in. */
type Act = [kind: Exclude<keyof Ban, 'why'>, subject: string];

const CHANGES_FILES = /^(rm|mv|tee|truncate|touch|unlink)$/;
const CHANGES_LAST = /^(cp|ln|install|rsync)$/;
const KEEPS_CONTENTS_PRIVATE = /^(chmod|chown|chgrp|stat|ls|test|\[|restorecon|find)$/;

/** Why the step may not run, if it may not. `present` is the text of the file that it edits, where that is known. */
export function bannedBecause(step: Step, present = ''): string | undefined {
  if (present.startsWith('#!') && !SHEBANG.test(present))
    return 'That file is a program in another language than shell, so an edit to it cannot be checked.';
  if (quotesSecret(step)) return 'That line holds a secret, which a plan may not quote: leave it alone.';
  const { commands, reads, writes, unread } = scriptOf(step, present);
  if (unread[0]) return `The script cannot be checked: ${unread[0]}.`;
  const all = [...commands, ...reads.map((file) => ({ program: '<', args: [file] }))].map(({ program, args }) => ({
    program,
    args: args.map(spelledOut),
  }));
  const secret = all.find(
    ({ program, args }) =>
      !KEEPS_CONTENTS_PRIVATE.test(program) && args.some((arg) => /^\/\S+$/.test(arg) && isSecretFile(arg)),
  );
  if (secret) return `"${[secret.program, ...secret.args].join(' ')}" is banned: it handles a file of secrets.`;
  const acts = [...stepActs(step), ...all.flatMap(commandActs), ...writes.map(spelledOut).flatMap(writing)];
  for (const [kind, subject] of acts) {
    const ban = BANS.find((candidate) => candidate[kind]?.test(subject));
    if (ban) return `"${subject.slice(0, 120)}" is banned: it ${ban.why}.`;
  }
  return undefined;
}

/** To a ban, unknown text is a star, and a file that `find` or `mktemp` names is one file. */
function spelledOut(word: string): string {
  const text = word.replaceAll(ANY, '*').replaceAll(NAME, 'found').replaceAll(FRESH, 'new');
  return /^\/\S*$/.test(text) ? posix.normalize(text) : text;
}

function scriptOf(step: Step, present: string): Spelled {
  const code = codeOf(step, present)?.replace(PLACEHOLDER, '$1') ?? '';
  // A line that no block makes whole may be text, such as the end of a quotation.
  return step.step === 'set_line' ? (spelledInLine(code) ?? spelledIn('')) : spelledIn(code);
}

/** The shell that a step runs, now or later. */
function codeOf(step: Step, present: string): string | undefined {
  if (step.step === 'shell') return step.script;
  if (step.step !== 'set_line' && step.step !== 'write_file') return undefined;
  const text = step.step === 'set_line' ? step.line : step.content;
  if (SCRIPTS.test(step.path) || SHEBANG.test(present) || text.startsWith('#!')) return text;
  return text
    .split('\n')
    .map((line) => cronCommand(step.path, line) ?? /^\s*Exec\w+=[-+!@]*(.*)/.exec(line)?.[1] ?? '')
    .join('\n');
}

function writing(path: string): Act[] {
  return [
    ['path', posix.normalize(path)],
    ['written', posix.normalize(path)],
  ];
}

function unit(kind: 'started' | 'stopped', name: string): Act {
  return [kind, name.replace(/\.(service|socket|target)$/, '')];
}

function stepActs(step: Step): Act[] {
  switch (step.step) {
    case 'set_line':
      return [...writing(step.path), ['text', step.line]];
    case 'write_file':
      return [...writing(step.path), ['text', step.content]];
    case 'remove_line':
      return writing(step.path);
    case 'permissions':
      return step.paths.filter((path) => !path.includes('authorized_keys')).map((path) => ['path', path]);
    case 'package':
      return step.state === 'removed' ? [['removed', step.name]] : [];
    case 'service':
      return [unit(step.state === 'disabled' || step.state === 'masked' ? 'stopped' : 'started', step.name)];
    case 'sysctl':
      return [];
    case 'shell':
      // A here-document's text is no argument of any command.
      return [['text', step.script.includes('<<') ? step.script : '']];
  }
}

function commandActs({ program: name, args }: Command): Act[] {
  const line = [name, ...args].join(' ');
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const has = (verbs: RegExp): boolean => args.some((arg) => verbs.test(arg));
  const acts: Act[] = [
    ['command', line],
    ['text', line],
    ...args.flatMap(words).map((arg): Act => ['path', arg.replace(/^[\w-]+=/, '')]),
  ];
  if (CHANGES_FILES.test(name) || (name === 'sed' && has(/^(-\w*i|--in-place)/)))
    acts.push(...operands.flatMap(writing));
  if (CHANGES_LAST.test(name)) acts.push(...operands.slice(-1).flatMap(writing));
  if (/^(apt(-get|itude)?|dpkg|dnf|yum|rpm)$/.test(name) && has(/^((--|auto)?(remove|purge|erase)|-[rPe])$/)) {
    acts.push(...operands.map((operand): Act => ['removed', operand]));
  }
  if (name === 'systemctl' || name === 'service') {
    const kind = has(/^(stop|disable|mask|kill)$/) ? 'stopped' : 'started';
    acts.push(...operands.map((operand) => unit(kind, operand)));
  }
  return acts;
}
