/** The files and folders that each account is taken to need, for its services, its jobs and its login. */
import { posix } from 'node:path';
import { isAt } from '../../scap/oval/places.js';
import { everyAccount } from '../accounts/directory.js';
import { inUse, jobsOf, pathsNamed } from '../accounts/jobs.js';
import type { View } from '../evidence.js';
import { isPassing, servicesOf } from '../services/running.js';

const PROGRAMS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin'];

export interface Need {
  why: string;
  /** The service or the job that has it. */
  by?: string;
}

/** By account and path. The surest reasons come first. */
export async function needsOf(view: View): Promise<Map<string, Map<string, Need>>> {
  const [accounts, jobs] = [await everyAccount(view), await jobsOf(view)];
  const needs = new Map<string, Map<string, Need>>();
  const add = (user: string, paths: string[], need: Need): void => {
    const own = needs.get(user) ?? new Map<string, Need>();
    for (const path of paths) if (!own.has(path) && !isPassing(path) && !path.includes('\n')) own.set(path, need);
    needs.set(user, own);
  };
  const known = [...view.files.all()];
  const expand = (place: string): string[] => {
    const start = place.split('*')[0] ?? '';
    return start === place
      ? [place]
      : [
          start.replace(/\/[^/]*$/, ''),
          ...known.flatMap(([path]) => (path.startsWith(start) && isAt(path, place) ? path : [])),
        ];
  };
  for (const { user, name, text } of jobs.filter((job) => job.user !== 'root')) {
    const programs = [...new Set(text.match(/[\w.+-]+/g))].flatMap((word) =>
      PROGRAMS.map((folder) => `${folder}/${word}`),
    );
    // A file is replaced by way of its folder.
    const named = pathsNamed(text).flatMap(expand);
    const paths = [
      ...named,
      ...named.map((path) => posix.dirname(path)),
      ...programs.filter((path) => view.files.file(path)),
    ];
    add(user, paths, { why: `which ${name} uses`, by: name });
  }
  for (const { unit, uids, programs, open, names } of await servicesOf(view)) {
    for (const { name } of accounts.filter(({ uid }) => uid !== '0' && uids.includes(uid))) {
      add(name, [...programs, ...open], { why: `which ${unit} has open`, by: unit });
      // A master process that is root's opens the logs for its workers.
      const own = uids.includes('0') ? names.filter((path) => !path.startsWith('/var/log/')) : names;
      add(name, own, { why: `which the configuration of ${unit} names`, by: unit });
    }
  }
  // Somebody gave these to the account on purpose, such as a helper that only its group may run.
  const given = known.filter(([, { type, owner }]) => type !== 'l' && owner !== '0:0');
  for (const { name, uid, groups } of accounts.filter((account) => needs.has(account.name))) {
    const isOwn = ([user, group]: string[]): boolean => user === uid || (group !== '0' && group === groups[0]?.gid);
    const paths = given.flatMap(([path, { owner }]) => (isOwn(owner.split(':')) ? path : []));
    add(name, paths, { why: 'which belonged to it or to its group' });
  }
  for (const { name, uid, home, canLogIn } of inUse(view, accounts, jobs).tried) {
    if (canLogIn && uid !== '0') add(name, [home, `${home}/.ssh/authorized_keys`], { why: 'which its login needs' });
  }
  return needs;
}
