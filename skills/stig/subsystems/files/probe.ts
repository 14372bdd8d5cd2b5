import { linesOf } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import type { TestView } from '../../scap/oval/types.js';
import { accountsOf } from '../accounts/people.js';
import { type Gap, type Probe, type View, askParts } from '../evidence.js';

const STAT = String.raw`echo '== files'; stat -L -c '%a %u %g %U %G %n' -- "$@" 2>/dev/null; echo '== end'`;

/** The files that a check names one by one, where it asks about their mode or owner. */
function namedFiles(tests: TestView[]): string[] {
  const judged = tests
    .filter(({ type, escape }) => type === 'file' && !escape)
    .filter((test) => fieldsOf([test]).length > 0);
  const objects = judged
    .flatMap((test) => test.objects)
    .filter(({ behaviors }) => behaviors.recurse_direction !== 'down');
  const paths = objects.flatMap(({ entities }) =>
    entities.every(({ operation, nil }) => nil || operation === 'equals') &&
    !entities.some(({ name, nil }) => name === 'filename' && !nil)
      ? entities.flatMap(({ values, nil }) => (nil ? [] : values))
      : [],
  );
  return [...new Set(paths)].filter((path) => path.startsWith('/'));
}

function fieldsOf(tests: TestView[]): string[] {
  const filters = tests.flatMap((test) => test.objects).flatMap((object) => object.filters);
  const entities = [...filters.flatMap((filter) => filter.entities), ...tests.flatMap((test) => test.states.flat())];
  return entities.map(({ name }) => name).filter((name) => /_id$|^s[ug]id$|read$|write$|exec$/.test(name));
}

/** A check may know an account only by the number that it has on a fresh install. */
function ownerGap(view: View, path: string, uid: string, owner: string, prose: string): Gap[] {
  const meant = /\bchown\s+([a-z_][\w-]*)\s/.exec(prose)?.[1];
  if (owner !== 'UNKNOWN') {
    const text = `${path} belongs to ${owner}, which has the number that the check expects of ${meant}`;
    return meant && meant !== owner && uid !== '0' ? [{ text, paths: [path] }] : [];
  }
  const script = `useradd --system --uid ${uid} --no-user-group --gid "$(id -g nobody)" --home-dir /nonexistent --shell /usr/sbin/nologin ${meant}`;
  const free = meant && !accountsOf(view.files).some(({ name }) => name === meant);
  const cure: Step[] = free ? [{ step: 'shell', script }] : [];
  return [{ text: `${path} belongs to the user id ${uid}, which no account has`, paths: [path], cure }];
}

/** The scanner judges a link and not its target, and takes a number for an owner. */
export const realFiles: Probe = async (tests, view, demand) => {
  const paths = namedFiles(tests);
  if (paths.length === 0) return undefined;
  const fields = fieldsOf(tests);
  const rows = linesOf((await askParts(view, STAT, ...paths))('files')).map((row) => row.split(' '));
  const gaps = rows.flatMap(([mode = '', uid = '', gid, owner = '', group, ...name]): Gap[] => {
    const path = name.join(' ');
    const state = { type: 'regular', mode: parseInt(mode, 8), uid: Number(uid), gid: Number(gid) } as const;
    if (view.files.file(path)?.type === 'l' && demand.wouldFail({ files: { [path]: state } })) {
      return [
        { text: `${path} is a link to a file of mode ${mode}, owner ${owner} and group ${group}`, paths: [path] },
      ];
    }
    if (fields.includes('group_id') && group === 'UNKNOWN') {
      return [{ text: `${path} belongs to the group id ${gid}, which no group has`, paths: [path] }];
    }
    return fields.includes('user_id') ? ownerGap(view, path, uid, owner, demand.prose) : [];
  });
  return rows.length > 0 ? { asked: 'stat', gaps } : undefined;
};
