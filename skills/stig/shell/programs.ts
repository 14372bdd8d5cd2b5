/** What each known program does to the server. One that is not here is not known, and so cannot be undone. */
import { posix } from 'node:path';
import { awkOnlyPrints, sedOnlyPrints } from './languages.js';
import { readArguments, readFind, readSed } from './options.js';
import { ANY, NAME, shown } from './text.js';

export interface FileEffect {
  /** To create is to make what is not there, and to leave what is. */
  does: 'create' | 'write' | 'delete' | 'set rights';
  path: string;
}

/** With `beyond`, why no record can take it back. */
export type Effect = FileEffect | { beyond: string };

/** Nothing where these arguments are not understood. */
type Program = (args: string[]) => Effect[] | undefined;

const on = (does: FileEffect['does'], paths: string[], deep = false): FileEffect[] =>
  paths
    .filter(Boolean)
    .flatMap((path) => (deep ? [path, `${path}/${NAME}`] : [path]))
    .map((path) => ({ does, path }));

/** It changes nothing, or only what each record holds: the configuration, packages, units and the kernel's settings. */
const recorded: Program = () => [];
const beyond =
  (why: string): Program =>
  () => [{ beyond: why }];
const withVerb =
  (verbs: RegExp, valued = ''): Program =>
  (args) =>
    verbs.test(readArguments(args, valued).operands[0] ?? '') ? [] : undefined;
const withOption =
  (names: string): Program =>
  (args) =>
    readArguments(args).has(...names.split(' ')) ? [] : undefined;
const unlessOption =
  (names: string, valued = ''): Program =>
  (args) =>
    readArguments(args, valued).has(...names.split(' ')) ? undefined : [];
const toOperands =
  (does: FileEffect['does'], valued = ''): Program =>
  (args) =>
    on(does, readArguments(args, valued).operands);
const toOutput =
  (valued: string): Program =>
  (args) =>
    on('write', readArguments(args, `o output ${valued}`).valuesOf('o', 'output'));

const UPGRADES = 'it upgrades packages';

const packages: Program = (args) => {
  const { operands, has } = readArguments(args, 'o t c x');
  const [verb = ''] = operands;
  if (/^(?:(?:dist-|full-)?upgrade|distro-sync|downgrade|reinstall)$/.test(verb)) return [{ beyond: UPGRADES }];
  if (verb === 'purge' || has('purge')) return [{ beyond: 'it purges a package, which may delete its data' }];
  return /^(?:install|remove|erase|autoremove|update|list|info|show|search|repolist|makecache|clean)$/.test(verb)
    ? []
    : undefined;
};

const dnf: Program = (args) => (args.includes('update') ? [{ beyond: UPGRADES }] : packages(args));

const rpm: Program = (args) =>
  readArguments(args).has('setperms', 'setugids')
    ? on('set rights', [ANY])
    : withOption('q V E query verify eval')(args);

const rm: Program = (args) => {
  const { operands, has } = readArguments(args);
  return on('delete', operands, has('r', 'R', 'recursive'));
};

/** Copying into a folder writes the same place as copying onto a file of that folder's name, or one below it. */
function copies(moves: boolean): Program {
  return (args) => {
    const { operands, has, valuesOf } = readArguments(args, 't S m o g target-directory suffix mode owner group');
    if (has('d', 'directory') && has('m', 'o', 'g', 'mode', 'owner', 'group')) return on('set rights', operands);
    const [target = ANY] = has('t', 'target-directory') ? valuesOf('t', 'target-directory') : operands.splice(-1);
    if (operands.length === 0) return on('write', [target.includes(ANY) ? ANY : posix.basename(target)]);
    const inside = operands.map((source) => `${target}/${source.includes(ANY) ? NAME : posix.basename(source)}`);
    const written = target.endsWith('/') || target === '/etc' ? inside : [target];
    return [...on('write', written), ...(moves ? on('delete', operands) : [])];
  };
}

/** The first operand is the mode or the owner. A mode may look like an option. */
const setsRights: Program = (args) => {
  const { operands, has } = readArguments(
    args.map((arg) => (/^-[rwxXst]+(?:,|$)/.test(arg) ? `a${arg}` : arg)),
    'reference from',
  );
  const paths = has('reference') || operands.length === 1 ? operands : operands.slice(1);
  return on('set rights', paths, has('R', 'recursive'));
};

const relabels: Program = (args) => {
  const { operands, has } = readArguments(args, 'e f t u');
  return on('set rights', has('f') ? [ANY] : operands, has('R', 'r', 'recursive'));
};

const sed: Program = (args) => {
  const { operands, scripts, has, valuesOf } = readSed(args);
  if (has('f', 'file') || !sedOnlyPrints(scripts.join('\n')) || valuesOf('i', 'in-place').join().includes('/'))
    return undefined;
  return has('i', 'in-place') ? on('write', operands) : [];
};

const awk: Program = (args) => {
  const { operands, has, valuesOf } = readArguments(args, 'F v f i e E l include source');
  const inPlace = valuesOf('i', 'include').join() === 'inplace';
  if (
    has('f', 'e', 'E', 'l', 'file', 'source') ||
    (has('i', 'include') && !inPlace) ||
    !awkOnlyPrints(operands[0] ?? '')
  )
    return undefined;
  return inPlace
    ? on(
        'write',
        operands.slice(1).filter((operand) => !/^\w+=/.test(operand)),
      )
    : [];
};

/** The commands that it starts are judged as calls of their own. */
const find: Program = (args) => {
  const { found, expression } = readFind(args, NAME);
  if (expression.some((word, at) => word.startsWith(ANY) && !expression[at - 1]?.startsWith('-'))) return undefined;
  const outputs = expression.filter((_, at) => /^-f(?:print[0f]?|ls)$/.test(expression[at - 1] ?? ''));
  return [...on('write', outputs), ...(expression.includes('-delete') ? on('delete', found) : [])];
};

const dd: Program = (args) =>
  on(
    'write',
    args.flatMap((arg) => (arg.includes(ANY) ? ANY : (/^of=(.*)/.exec(arg)?.[1] ?? []))),
  );

const userdel: Program = (args) =>
  readArguments(args).has('r', 'remove') ? [{ beyond: "it deletes an account's files, of which no copy is kept" }] : [];

const TABLE: [names: string, Program][] = [
  [
    'echo printf true false : test [ cat tac head tail grep egrep fgrep zgrep cut tr rev wc fold paste comm cmp diff',
    recorded,
  ],
  [
    'nl od seq expr column base64 md5sum sha1sum sha256sum sha512sum ls stat file readlink realpath basename dirname',
    recorded,
  ],
  [
    'pwd id whoami groups getent getconf uname arch nproc df du lsblk blkid findmnt mountpoint pidof pgrep ps sleep sync',
    recorded,
  ],
  [
    'which type command hash mktemp logger lsmod modinfo lsattr getfacl getenforce sestatus selinuxenabled getsebool',
    recorded,
  ],
  ['dpkg-query apt-cache systemd-detect-virt systemd-escape lsb_release ss', recorded],
  ['sysctl yes', recorded],
  ['kill pkill killall', beyond('it ends processes')],
  ['usermod', unlessOption('m u g move-home uid gid', 's c d e f G l p')],
  ['userdel', userdel],
  [
    'systemctl',
    withVerb(
      /^(?:|(?:re|try-re)?start|stop|(?:try-)?reload(?:-or-restart)?|(?:en|dis|reen)able|(?:un)?mask|daemon-re(?:load|exec)|reset-failed|[gs]et-default|is-[\w-]+|list-[\w-]+|status|show|cat)$/,
      't p type property',
    ),
  ],
  ['service', (args) => withVerb(/^(?:(?:re|condre)?start|stop|reload|status)$/)(args.slice(1))],
  ['timedatectl', withVerb(/^(?:|status|show|set-timezone|set-ntp)$/)],
  ['dconf', withVerb(/^(?:update|read|list|dump)$/)],
  ['chronyc', withVerb(/^(?:sources|tracking|reload)$/)],
  ['nmcli', withVerb(/^(?:c|con|connection|d|dev|device|g|general)$/, 'g f')],
  ['ip', (args) => (args.some((arg) => /^(?:show|list)$/.test(arg)) && !args.includes('exec') ? [] : undefined)],
  ['usbguard', withVerb(/^(?:generate-policy|list-\w+)$/)],
  ['apt apt-get', packages],
  ['dnf yum', dnf],
  ['dpkg', withOption('l L s S V list listfiles status search verify compare-versions print-architecture')],
  ['sshd', withOption('t T')],
  ['visudo', withOption('c check')],
  ['gpg', withOption('show-keys')],
  ['date', unlessOption('s set', 'd r f')],
  ['mount', (args) => (args.length === 0 || args.some((arg) => /(?:^|,)remount(?:,|$)/.test(arg)) ? [] : undefined)],
  // Each boot does the same.
  ['systemd-tmpfiles', unlessOption('remove clean purge')],
  [
    'dracut update-initramfs fips-mode-setup grub-install grub2-install',
    beyond('it rebuilds what the system boots from'),
  ],
  ['mkfs wipefs fixfiles', beyond('it deletes or relabels files of which no copy is kept')],
  ['chattr setfacl setcap', beyond('it sets attributes of files, of which no record is kept')],
  ['aideinit', () => on('write', ['/var/lib/aide/aide.db.new'])],
  [
    'aide',
    (args) =>
      readArguments(args).has('i', 'u', 'init', 'update') ? on('write', ['/var/lib/aide/aide.db.new.gz']) : [],
  ],
  ['>', (args) => on('write', args)],
  ['tee', toOperands('write')],
  ['truncate', toOperands('write', 's r size reference')],
  ['fallocate', toOperands('write', 'l o length offset')],
  ['mkfifo', toOperands('create', 'm mode')],
  ['touch', toOperands('create', 'd r t date reference')],
  ['mkdir', toOperands('create', 'm mode')],
  ['unlink rmdir', toOperands('delete')],
  ['shred', toOperands('delete', 'n s')],
  ['sort', toOutput('k t S T')],
  ['grub-mkconfig grub2-mkconfig', toOutput('')],
  ['uniq', (args) => on('write', readArguments(args, 'f s w').operands.slice(1))],
  ['cp ln install', copies(false)],
  ['mv', copies(true)],
  ['chmod chown chgrp', setsRights],
  ['restorecon chcon', relabels],
  ['awk gawk mawk', awk],
  ...Object.entries({ rpm, rm, sed, find, dd }),
];

const PROGRAMS = new Map(TABLE.flatMap(([names, program]) => names.split(' ').map((name) => [name, program] as const)));

export const isKnown = (name: string): boolean => PROGRAMS.has(name);

export function effectsOf([name = '', ...args]: string[]): Effect[] {
  const program = PROGRAMS.get(name);
  const how = program ? ' in a way' : ',';
  return program?.(args) ?? [{ beyond: `it runs ${shown(name)}${how} whose effect is not known` }];
}
