/** Each service, job and login can still read, write and run the files that it uses. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { isAt } from '../../scap/oval/places.js';
import { inUse, jobsOf, pathsNamed } from '../accounts/jobs.js';
import { accountsOf } from '../accounts/people.js';
import { type View, askParts } from '../evidence.js';
import type { Guard } from '../subsystem.js';

const OPEN = script(import.meta.url, 'open.sh');
const ACCESS = script(import.meta.url, 'access.sh');
const PASSING = /^\/(?:proc|sys|dev|run|tmp|var\/(?:run|tmp)|memfd:)|\(deleted\)$/;
const PROGRAMS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin'];
/** For each account. The paths travel as one argument, which Linux limits to 128 KiB. */
const MOST_BYTES = 100_000;
const VERBS: Record<string, string> = { r: 'read', w: 'write', x: 'execute' };

/** By account, the paths that it is taken to need, each with the reason. The surest reasons come first. */
async function needsOf(view: View): Promise<Map<string, Map<string, string>>> {
  const [accounts, jobs] = [accountsOf(view.files), await jobsOf(view)];
  const needs = new Map<string, Map<string, string>>();
  const add = (user: string, paths: string[], why: string): void => {
    const own = needs.get(user) ?? new Map<string, string>();
    for (const path of paths) if (!own.has(path) && !PASSING.test(path) && !path.includes('\n')) own.set(path, why);
    needs.set(user, own);
  };
  const known = [...view.files.all()];
  const expand = (place: string): string[] => {
    const start = place.split('*')[0] ?? '';
    return start === place
      ? [place]
      : known.flatMap(([path]) => (path.startsWith(start) && isAt(path, place) ? path : []));
  };
  for (const { user, name, text } of jobs) {
    const programs = [...new Set(text.match(/[\w.+-]+/g))].flatMap((word) =>
      PROGRAMS.map((folder) => `${folder}/${word}`),
    );
    add(
      user,
      [...pathsNamed(text).flatMap(expand), ...programs.filter((path) => view.files.file(path))],
      `which ${name} uses`,
    );
  }
  for (const process of (await askParts(view, OPEN))('processes').split(/^process /m)) {
    const [head = '', ...paths] = linesOf(process);
    const [uid, unit] = head.split(' ');
    const account = accounts.find((one) => one.uid === uid && uid !== '0');
    if (account)
      add(
        account.name,
        paths.filter((path) => path.startsWith('/')),
        `which ${unit} has open`,
      );
  }
  // Somebody gave these to the account on purpose, such as a helper that only its group may run.
  const given = known.filter(([, { type, owner }]) => type !== 'l' && owner !== '0:0');
  for (const { name, uid, groups } of accounts.filter((account) => needs.has(account.name))) {
    const isOwn = ([user, group]: string[]): boolean => user === uid || (group !== '0' && group === groups[0]?.gid);
    add(
      name,
      given.flatMap(([path, { owner }]) => (isOwn(owner.split(':')) ? path : [])),
      'which belonged to it or to its group',
    );
  }
  for (const { name, uid, home, canLogIn } of inUse(view, jobs).tried) {
    if (canLogIn && uid !== '0') add(name, [home, `${home}/.ssh/authorized_keys`], 'which its login needs');
  }
  return needs;
}

export const fileAccess: Guard = {
  name: 'file access',
  when: /^(?:file|mount|unlisted):/,
  async learn(first) {
    const needs = await needsOf(first);
    const lists = [...needs].map(([user, paths]) => [user, [...paths.keys()].join('\n')] as const);
    const args = lists.flatMap(([user, list]) => [
      user,
      list.length > MOST_BYTES ? list.slice(0, list.lastIndexOf('\n', MOST_BYTES)) : list,
    ]);
    const rightsOf = async (view: View): Promise<Map<string, Map<string, string>>> => {
      const part = await askParts(view, ACCESS, ...args);
      const rows = (user: string): [string, string][] =>
        linesOf(part(`account ${user}`)).map((row) => [
          row.slice(row.indexOf(' ') + 1),
          row.slice(1, row.indexOf(' ')),
        ]);
      return new Map([...needs.keys()].map((user) => [user, new Map(rows(user))]));
    };
    const before = await rightsOf(first);

    return async (view, touched) => {
      const now = await rightsOf(view);
      const lost = [...before].flatMap(([user, rights]) =>
        [...rights].flatMap(([path, had]) => {
          // Nobody runs a log.
          const counted = path.startsWith('/var/log/') && had.includes('r') ? had.replace('x', '') : had;
          const verbs = [...counted].flatMap((may) =>
            now.get(user)?.get(path)?.includes(may) ? [] : (VERBS[may] ?? []),
          );
          return verbs.length > 0 ? { user, path, verbs } : [];
        }),
      );
      if (lost.length === 0) return [];
      // Applications remove their own files all the time.
      const there = linesOf(
        await view.ask('for path; do [[ ! -e $path ]] || echo "$path"; done; echo .', ...lost.map(({ path }) => path)),
      );
      return lost
        .filter(({ path }) => there.includes(path) || touched.includes(`file:${path}`))
        .map(({ user, path, verbs }) => ({
          text: `${user} can no longer ${verbs.join(' or ')} ${path}, ${needs.get(user)?.get(path)}.`,
          choices: `Give ${user} another way to ${path}, or waive that file alone, with files = ["${path}"] in a waiver.`,
        }));
    };
  },
};
