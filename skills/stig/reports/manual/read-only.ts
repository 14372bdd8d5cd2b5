/** An allow-list on the parsed shell. A command is run only if each part of it is known to change nothing. */
import { type Syntax, descendants, parse, parts } from '../../shell/syntax.js';
import { fixedArguments } from '../../shell/words.js';
import { everyOf } from '../../subsystems/index.js';

/** No argument makes one of these write, or run another program. */
const READERS = new Set(
  `grep egrep fgrep cat more ls stat head tail wc cut tr df du findmnt lsblk sha1sum sha256sum sha512sum md5sum id getent
   uname echo basename dirname readlink namei lsattr getfacl getenforce sestatus apparmor_status aa-status lsmod ps which
   dpkg-query`.split(/\s+/),
);

/** The arguments, joined by spaces, with which each of these only asks. */
const QUERIES: Record<string, RegExp> = {
  ...Object.fromEntries(everyOf('queries')),
  authselect: /^(?:current|check)$/,
  chage: /^-l \w\S*$/,
  chronyc: /^(?:sources|tracking)$/,
  dmesg: /^$/,
  dnf: /^(?:list --installed|list installed)(?: \w\S*)*$/,
  dpkg: /^(?:-[lsLS]|--list|--status|--get-selections)(?: \w\S*)*$/,
  fdisk: /^-l$/,
  'fips-mode-setup': /^--check$/,
  grubby: /^--info=\S+$/,
  gsettings: /^(?:get|writable|list-\w+)(?: \w\S*)*$/,
  mount: /^$/,
  passwd: /^-S \w\S*$/,
  postconf: /^(?:-[nh] ?)*(?: ?\w+)*$/,
  pwck: /^-q?rq?$/,
  rpm: /^-q[afilc]*(?: --(?:queryformat|qf) (?:(?! -)[^()|])*|(?: [\w/][\w/.*-]*)*)$/,
  sort: /^(?: ?(?:-[bdfhnruV]+|\/\S+))*$/,
  ss: /^(?: ?-[altunpwx46]+)*$/,
  sshd: /^-d*[tT]$/,
  sysctl: /^(?:-[an]|(?:-n )?\w[\w./-]*(?: \w[\w./-]*)*)$/,
  systemctl: /^(?:status|is-\w+|show|cat|get-default|list-[\w-]+)(?: (?:\w\S*|--(?:all|no-pager|type=\w+)))*$/,
  timedatectl: /^(?:status|show)?$/,
  uniq: /^(?:-[cdu]+)?$/,
  'update-crypto-policies': /^--(?:show|is-applied|check)$/,
  usbguard: /^list-(?:rules|devices)$/,
};

const SYSTEM_FOLDER = /^(?:\/usr)?\/s?bin\//;
const HARMLESS_REDIRECT = /^(?:[12&]?> ?\/dev\/null|2>&1)$/;
const PLAIN = ['program', 'pipeline', 'list', 'redirected_statement'];
const COMPUTED = /^(?:(?:command|process)_substitution|(?:arithmetic_)?expansion|subscript)$/;
/** awk writes with `>` or `|` after a print, and runs programs by these words. */
const AWK_ACTS = /\b(?:system|getline)\b|@(?:load|include|\w+\()|\bprintf?\b[^]*[>|]/;

/** A word's arguments. Undefined where the shell could make an option of it that we cannot see. */
function literal(word: Syntax): string[] | undefined {
  if (word.text === '{}') return [word.text];
  const args = fixedArguments(word);
  const expands = descendants(word).some(({ type, text }) => type === 'word' && /[*?[{]/.test(text));
  return expands && !args?.every((arg) => /^[\w/]/.test(arg)) ? undefined : args;
}

/** For a program that is given arguments which we cannot see. */
function onlyReads(words: string[]): boolean {
  return READERS.has((words[0] === 'sudo' ? words[1] : words[0])?.replace(SYSTEM_FOLDER, '') ?? '');
}

function findOnlyReads(args: string[]): boolean {
  return args.every((word, at) =>
    word === '-exec' ? onlyReads(args.slice(at + 1)) : !/^-(?:delete|fls|fprint|ok|execdir)/.test(word),
  );
}

function awkOnlyReads(args: string[]): boolean {
  const [program = '', ...files] = args[0] === '-F' ? args.slice(2) : args[0]?.startsWith('-F') ? args.slice(1) : args;
  return ![program, ...files].some((word) => word.startsWith('-')) && !AWK_ACTS.test(program);
}

function whyNotCommand(node: Syntax): string | undefined {
  const known = parts(node)
    .filter(({ type }) => type !== 'file_redirect')
    .flatMap((word): (string | undefined)[] => literal(word) ?? [undefined]);
  const [path, ...args] = known[0] === 'sudo' ? known.slice(1) : known;
  const name = path?.replace(SYSTEM_FOLDER, '');
  if (name === undefined) return 'its program is known only once it runs';
  if (descendants(node).some(({ type }) => COMPUTED.test(type))) return 'it runs another command for its arguments';
  if (READERS.has(name)) return undefined;
  const seen = args.filter((word) => word !== undefined);
  const judge = {
    find: findOnlyReads,
    awk: awkOnlyReads,
    xargs: (all: string[]) => onlyReads(all.filter((word) => !/^-[0r]$/.test(word))),
  };
  const asks = Object.hasOwn(judge, name)
    ? judge[name as keyof typeof judge](seen)
    : Object.hasOwn(QUERIES, name) && QUERIES[name]?.test(seen.join(' '));
  return asks && seen.length === args.length ? undefined : `${name} may change the system when it is used so`;
}

function whyNot(node: Syntax): string | undefined {
  if (node.type === 'file_redirect')
    return HARMLESS_REDIRECT.test(node.text) ? undefined : 'it redirects to or from a file';
  if (node.type !== 'command' && !PLAIN.includes(node.type)) return 'it is more than a pipeline of commands';
  if (node.children.some((part) => part.type === '&')) return 'it runs in the background';
  const inner = parts(node).filter(({ type }) => node.type !== 'command' || type === 'file_redirect');
  return [node.type === 'command' ? whyNotCommand(node) : undefined, ...inner.map(whyNot)].find(Boolean);
}

/** Why the command must not be run. Undefined for one that only reads. */
export function whyNotReadOnly(command: string): string | undefined {
  if (/<\w[\w -]*>|\[\w+[ _][\w ]+\]/.test(command)) return 'a person has to fill a part of it in';
  const root = parse(command);
  return root.hasError ? 'it is not valid shell' : whyNot(root);
}

/** `sshd -dd` names its files and then starts a server. With `-t`, it names the same files and ends. */
export function harmlessForm(command: string): string {
  return command.replace(/\bsshd -dd\b/g, 'sshd -ddt');
}
