/** The guest's local accounts, and which of them somebody can log in to. */
import { linesOf } from '../../host/ssh/scripts.js';
import type { Files } from '../evidence.js';

export interface Account {
  name: string;
  uid: string;
  home: string;
  shell: string;
  /** Then `hasPassword` says only that PAM would take one from the directory. */
  inDirectory?: boolean;
  /** Its own group first. */
  groups: { name: string; gid: string }[];
  hasPassword: boolean;
  /** The types of its authorized keys. */
  keys: string[];
  canLogIn: boolean;
  /** As `lockOutDay` takes it. */
  ageing: string;
}

const rowsOf = (files: Files, path: string): string[][] => linesOf(files.text(path) ?? '').map((row) => row.split(':'));

export function groupsOf(files: Files): { name: string; gid: string; members: string[] }[] {
  return rowsOf(files, '/etc/group').map(([name = '', , gid = '', list = '']) => ({
    name,
    gid,
    members: list.split(','),
  }));
}

export const isShell = (shell: string): boolean => !/\/(?:nologin|false)$/.test(shell);

export function keysIn(files: Files, home: string): string[] {
  return linesOf(files.text(`${home}/.ssh/authorized_keys`) ?? '').flatMap(
    (line) => /^(?!#).*?\b((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+) AAAA/.exec(line)?.[1] ?? [],
  );
}

export function accountsOf(files: Files): Account[] {
  const shadow = new Map(rowsOf(files, '/etc/shadow').map((row) => [row[0], row]));
  const all = groupsOf(files);
  return rowsOf(files, '/etc/passwd').map(([name = '', , uid = '', gid = '', , home = '', shell = '']) => {
    const [, hash = '', changed, , most, , , expires] = shadow.get(name) ?? [];
    const keys = keysIn(files, home);
    const hasPassword = /^[$\w./]{2}/.test(hash);
    return {
      name,
      uid,
      home,
      shell,
      groups: [
        all.find((group) => group.gid === gid) ?? { name: gid, gid },
        ...all.filter(({ members }) => members.includes(name)),
      ],
      hasPassword,
      keys,
      canLogIn: isShell(shell) && (hasPassword || keys.length > 0),
      ageing: `${changed ?? ''}:${most ?? ''}:${expires ?? ''}`,
    };
  });
}

/** The day from which the account or its password is refused, from shadow's last change, maximum age and expiry. */
export function lockOutDay(ageing: string): number {
  const [changed, most, expires] = ageing.split(':').map((field) => (field === '' ? NaN : Number(field)));
  const password = changed === 0 ? 0 : most !== undefined && most >= 0 && most < 10_000 ? Number(changed) + most : NaN;
  return Math.min(...[password, Number(expires)].filter((day) => day >= 0));
}
