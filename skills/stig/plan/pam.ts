/** In a PAM stack, order decides who gets in, and `success=N` counts lines: every edit keeps each jump's target. */
import { words } from './syntax.js';

interface Entry {
  type: string;
  control: string;
  module: string;
  args: string[];
}

const JUMP = /(?<==)\d+(?=[\s\]])/g;
const HASHES = /^(md5|bigcrypt|sha256|sha512|blowfish|(gost_)?yescrypt)$/;
const PHASES = ['preauth', 'authfail', 'authsucc'];

export function parsePam(line: string): Entry | undefined {
  const found = /^\s*-?(auth|account|password|session)\s+(\[[^\]]*\]|\w+)\s+(\S+)([^#]*)/.exec(line);
  if (!found) return undefined;
  const [, type = '', control = '', module = '', rest = ''] = found;
  return { type, control, module: module.replace(/.*\//, ''), args: words(rest).filter(Boolean) };
}

/** A module that is called once for each phase of a login is a separate setting in each. */
export function pamKey(line: string): string | undefined {
  const entry = parsePam(line);
  return entry && [entry.type, entry.module, ...entry.args.filter((arg) => PHASES.includes(arg))].join(' ');
}

/** The indexes of one type's lines. */
function stack(lines: string[], type: string): number[] {
  return lines.flatMap((line, index) => (parsePam(line)?.type === type ? [index] : []));
}

function withJumps(line: string, change: (jump: number) => number): string {
  // Linux-PAM reads a jump of 0 as an error; "ok" goes on to the next line.
  return line.replace(/\[[^\]]*\]/, (control) => control.replace(JUMP, (jump) => String(change(Number(jump)) || 'ok')));
}

function successJump(line: string): number {
  return Number(/\bsuccess=(\d+)/.exec(parsePam(line)?.control ?? '')?.[1] ?? 0);
}

/** Lengthens or shortens the jumps that pass over the line at `position` of the stack. */
function shiftJumps(lines: string[], order: number[], position: number, by: number): string[] {
  return lines.map((line, index) => {
    const from = order.indexOf(index);
    if (from < 0 || from >= position) return line;
    return withJumps(line, (jump) => (from + jump >= position ? jump + by : jump));
  });
}

/** Where in its stack a new line belongs, counted in lines of its own type. */
function positionFor(entry: Entry, present: string[]): number {
  const unix = present.findIndex((line) => parsePam(line)?.module === 'pam_unix.so');
  if (entry.type === 'session' || entry.control === 'optional') return present.length;
  if (unix < 0) return 0;
  const deny = present.findLastIndex((line) => parsePam(line)?.module === 'pam_deny.so');
  const landing = unix + 1 + successJump(present[unix] ?? '');
  if (entry.args.includes('authfail')) return deny > unix ? deny : unix + 1;
  if (entry.args.includes('authsucc')) return Math.min(landing, present.length);
  // An alternative way in, or a check of the new password, goes just before pam_unix; a precondition goes first.
  return entry.type === 'password' || /sufficient|success=(\d|done)/.test(entry.control) ? unix : 0;
}

export function insertPam(lines: string[], line: string): string[] {
  const entry = parsePam(line);
  if (!entry) return [...lines, line];
  const order = stack(lines, entry.type);
  const present = order.map((index) => lines[index] ?? '');
  const position = positionFor(entry, present);
  const next = successJump(present[position] ?? '');
  // Another way in must land where the present one does, whatever count it was written with.
  const placed = next > 0 ? line.replace(/\bsuccess=\d+/, `success=${next + 1}`) : line;
  const last = order.at(-1);
  const at = order[position] ?? (last === undefined ? lines.length : last + 1);
  return shiftJumps(lines, order, position, 1).toSpliced(at, 0, placed);
}

/** A jump belongs to the stack and not to the setting, so a replacement inherits it. */
export function replacePam(present: string, line: string): string {
  const jump = successJump(present);
  return jump > 0 ? line.replace(/\bsuccess=\d+/, `success=${jump}`) : line;
}

/** The line with those arguments of the present one that it does not itself speak of. */
export function keepingArguments(present: string, line: string): string {
  const subject = (arg: string): string => (HASHES.test(arg) ? 'hash' : arg.replace(/=.*/, ''));
  const given = parsePam(line)?.args.map(subject) ?? [];
  const kept = parsePam(present)?.args.filter((arg) => !given.includes(subject(arg))) ?? [];
  return [line.replace(/\s*(#.*)?$/, ''), ...kept].join(' ');
}

export function removePam(lines: string[], index: number): string[] {
  const order = stack(lines, parsePam(lines[index] ?? '')?.type ?? '');
  return shiftJumps(lines, order, order.indexOf(index), -1).toSpliced(index, 1);
}
