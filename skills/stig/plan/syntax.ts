/** What makes two lines "the same setting" in each family of configuration files. */

export interface Syntax {
  /** Lines with one key set one thing. Undefined: the line stands for itself, beside any other. */
  key(line: string): string | undefined;
  /** From this line on, a new setting would be conditional or come too late. */
  end?: RegExp;
  /** The file's keywords are not known, so one that it already repeats is taken to be a list. */
  guessed?: boolean;
}

export function words(line: string): string[] {
  return line.trim().split(/\s+/);
}

export function squeeze(line: string): string {
  return words(line).join(' ');
}

export function isComment(line: string): boolean {
  return /^\s*(#(?!include)|;|\/\/|$)/.test(line);
}

const firstWords = (count: number) => (line: string) => words(line).slice(0, count).join(' ');
const keyword = (line: string): string => (/^\s*([^\s=]+)/.exec(line)?.[1] ?? '').toLowerCase();
const assigned = (line: string): string | undefined =>
  /^\s*(?:(?:export|readonly|set|declare|typeset)\s+(?:-\w+\s+)*)?([^\s=]+)\s*=/.exec(line)?.[1];
const keywordExcept = (lists: RegExp) => (line: string) => (lists.test(keyword(line)) ? undefined : keyword(line));

const SYNTAXES: [RegExp, Syntax][] = [
  [
    /\/sshd?_config(\.d\/|$)/,
    {
      key: keywordExcept(
        /^(include|port|listenaddress|hostkey|acceptenv|sendenv|subsystem|identityfile|(allow|deny)(users|groups))$/,
      ),
      end: /^\s*(match\s|host\s+(?!\*\s*$))/i,
    },
  ],
  [/\/audit\/.*\.rules$/, { key: (line) => /^\s*(-[befr])\s+\d+\s*$/.exec(line)?.[1], end: /^\s*-e\s+2/ }],
  [/\/sudoers(\.d\/|$)/, { key: (line) => /^\s*Defaults\s+!?(\w+)\s*(=[^,]*)?$/.exec(line)?.[1] }],
  [/\/security\/access\.(conf$|d\/)/, { key: () => undefined }],
  [/\/limits\.(conf$|d\/)/, { key: firstWords(3) }],
  [/\/modprobe\.(conf$|d\/)/, { key: firstWords(2) }],
  [/\/fstab$/, { key: (line) => (words(line)[2] === 'swap' ? undefined : words(line)[1]) }],
  [/\/tmpfiles\.d\//, { key: firstWords(2) }],
  [
    /\/(chrony|ntp)[^/]*(\.conf$|\/)/,
    { key: (line) => firstWords(/^\s*(server|pool|peer|allow|deny|restrict|\w+dir)\s/.test(line) ? 2 : 1)(line) },
  ],
  [/\/rsyslog\.(conf$|d\/)/, { key: (line) => /^\s*(\$(?!ModLoad|Include|template)\w+)\s/i.exec(line)?.[1] }],
  [/\/(crontab$|cron\.d\/|spool\/cron\/|aliases$|hosts$|locks\/|fapolicyd\/.*rules)/, { key: assigned }],
  [
    /(\.c?sh$|[/.](bashrc|cshrc|profile|bash_profile)$|\/cron\.\w+ly\/|\/grub\.d\/|\/grub\.cfg$)/,
    { key: (line) => assigned(line) ?? /^\s*(umask|password\w*\s+\S+)\s/.exec(line)?.[1], end: /^exit\b/ },
  ],
  [/\/(login\.defs$|sysctl\.(conf$|d\/)|security\/|audit\/)/, { key: keyword }],
];

const UNKNOWN: Syntax = { key: (line) => assigned(line)?.toLowerCase() ?? keyword(line), guessed: true };

export function syntaxOf(path: string): Syntax {
  return SYNTAXES.find(([pattern]) => pattern.test(path))?.[1] ?? UNKNOWN;
}

export function isPamStack(path: string): boolean {
  return /\/pam\.d\/|\/authselect\/.*(-auth|postlogin)$/.test(path);
}

/** Files that a shell runs or sources. */
export function isScript(path: string): boolean {
  return /\.sh$|[/.](bashrc|profile|bash_profile|rc\.local)$/.test(path) || isPeriodicJob(path);
}

export function isPeriodicJob(path: string): boolean {
  return /^\/etc\/cron\.\w+ly\//.test(path);
}

/** The system's cron tables name a user in each line; a user's own table does not. */
export function cronTable(path: string): 'system' | 'user' | undefined {
  if (/^\/etc\/(crontab$|cron\.d\/)/.test(path)) return 'system';
  return path.startsWith('/var/spool/cron/') ? 'user' : undefined;
}

export const CRON_SCHEDULE = /^\s*(@[a-z]+|[\d*][\d*,/-]*(\s+[\d*][\d*,/-]*){2}(\s+[\w*,/-]+){2})\s+/;

export function cronCommand(path: string, line: string): string | undefined {
  const table = cronTable(path);
  if (!table || !CRON_SCHEDULE.test(line)) return undefined;
  const rest = line.replace(CRON_SCHEDULE, '');
  return table === 'user' ? rest : /^[a-z_][\w-]*\s+([^-\s].*)/.exec(rest)?.[1];
}
