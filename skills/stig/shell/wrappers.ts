/** Programs that run another command, which they are given as words or as a script. */

/** Each with the options of its own that take a value: the letters, and then the long ones. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: 'ugChpRD user group close-from host prompt chroot chdir',
    doas: 'uC',
    env: 'uC unset chdir',
    timeout: 'sk signal kill-after',
    nice: 'n adjustment',
    ionice: 'cn class classdata',
    exec: 'a',
    stdbuf: 'ioe input output error',
    flock: 'wE timeout wait conflict-exit-code',
    runuser: 'ug user group',
    'systemd-run': 'pu property unit',
    watch: 'n interval',
    ...Object.fromEntries(
      ['nohup', 'setsid', 'time', 'command', 'builtin', 'busybox', 'chroot', 'coproc'].map((name) => [name, '']),
    ),
  }),
);
const TAKES_AN_OPERAND = /^(?:timeout|flock|chroot)$/;
const SHELLS = /^(?:sh|bash|dash|zsh|ksh|su)$/;

/** These run their command in another root or at another time. */
export const ELSEWHERE = /^(?:chroot|systemd-run|coproc)$/;

/** The command that this one runs, if it is a wrapper such as sudo. */
export function unwrapped(name: string, args: string[]): string[] | undefined {
  const [letters, ...long] = WRAPPERS.get(name)?.split(' ') ?? [];
  if (letters === undefined || (name === 'command' && /^-[vV]$/.test(args[0] ?? ''))) return undefined;
  const takesValue = new RegExp(`^-[^-${letters}]*[${letters}]$|^--(?:${long.join('|')})(?<!-)$`);
  let at = 0;
  while (/^(?:-|\w+=)/.test(args[at] ?? '')) at += takesValue.test(args[at] ?? '') ? 2 : 1;
  if (TAKES_AN_OPERAND.test(name)) at++;
  // `env -S` takes the whole command as one word.
  const [first, ...rest] = args.slice(at);
  return first === undefined ? [] : [...first.split(' '), ...rest];
}

/** The script that this command is given as text, and that script's own arguments. */
export function inlineScript(name: string, args: string[]): { text: string; args?: string[] } | undefined {
  if (name === 'eval') return { text: args.join(' ') };
  if (name === 'watch') return { text: unwrapped(name, args)?.join(' ') ?? '', args: [] };
  if (!SHELLS.test(name) && name !== 'flock' && name !== 'runuser') return undefined;
  const words = args.flatMap((arg) => /^(--command)=([^]*)/.exec(arg)?.slice(1) ?? arg);
  const option = words.findIndex((word) => /^(?:-[a-z]*c|--command)$/.test(word));
  const at = words.findIndex((word, index) => index > option && !word.startsWith('-'));
  // The word after the script is its `$0`.
  return option < 0 || at < 0 ? undefined : { text: words[at] ?? '', args: words.slice(at + 2) };
}

/** It runs a script from its input or from a file. A file of settings in /etc does not count. */
export function runsUnseenScript(name: string, [file = '']: string[]): boolean {
  return SHELLS.test(name) || ((name === 'source' || name === '.') && !/^\/etc\/[\w/.-]+$/.test(file));
}
