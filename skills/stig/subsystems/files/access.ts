/** Each service, job and login can still read, write and run the files that it uses. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import type { Guard } from '../subsystem.js';
import { needsOf } from './needs.js';

const ACCESS = script(import.meta.url, 'access.sh');
/** For each account. The paths travel as one argument, which Linux limits to 128 KiB. */
const MOST_BYTES = 100_000;
const VERBS: Record<string, string> = { r: 'read', w: 'write', x: 'execute' };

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
    const users = [...needs.values()].flatMap((own) => [...own.values()].map(({ by }) => by));
    const wasRunning = new Set(users.filter((by) => first.files.value(`unit:${by}`)));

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
      // A service that is gone needs nothing, and whether it may go is for the guard of services to say.
      const isMissed = (user: string, path: string): boolean => {
        const { by } = needs.get(user)?.get(path) ?? {};
        const wentWithOwner = by
          ? wasRunning.has(by) && !view.files.value(`unit:${by}`)
          : touched.some((one) => one.startsWith('package:'));
        return touched.includes(`file:${path}`) && !wentWithOwner;
      };
      return lost
        .filter(({ user, path }) => there.includes(path) || isMissed(user, path))
        .map(({ user, path, verbs }) => ({
          text: `${user} can no longer ${verbs.join(' or ')} ${path}, ${needs.get(user)?.get(path)?.why}.`,
          choices: `Give ${user} another way to ${path}, or waive that file alone, with files = ["${path}"] in a waiver.`,
        }));
    };
  },
};
