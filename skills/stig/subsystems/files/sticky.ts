/** In a folder with the sticky bit, only a file's owner may move or delete it. Every account may still write there. */
import { linesOf } from '../../host/ssh/scripts.js';
import { jobsOf } from '../accounts/jobs.js';
import { type View, askParts } from '../evidence.js';
import type { Guard, Harm } from '../subsystem.js';
import { needsOf } from './needs.js';

/** For each of these that all may write in and that lacks the bit: its owner, the owners of what is in it, and its path. */
const OPEN_TO_ALL = String.raw`echo '== folders'
for path; do
  [[ -d $path && ! -k $path && $(stat -Lc %a -- "$path") == *[2367] ]] || continue
  echo "$(stat -Lc %U -- "$path") ,$(find -H "$path" -mindepth 1 -maxdepth 1 -printf '%u\n' | head -n 1000 | sort -u | paste -sd ,) $path"
done
echo '== end'`;

async function openToAll(
  view: Pick<View, 'ask'>,
  paths: string[],
): Promise<{ owner: string; writers: string[]; path: string }[]> {
  return linesOf((await askParts(view, OPEN_TO_ALL, ...paths))('folders')).map((row) => {
    const [, owner = '', writers = '', path = ''] = /^(\S+) (\S+) (.*)/.exec(row) ?? [];
    return { owner, writers: writers.split(',').filter(Boolean), path };
  });
}

export const sharedFolders: Guard = {
  name: 'shared folders',
  when: /^(?:file|unlisted):\/(?!etc\/)/,
  async learn(first) {
    const jobs = await jobsOf(first);
    const uses = [...(await needsOf(first))].flatMap(([user, needs]) =>
      [...needs].flatMap(([path, { by }]) =>
        by && !path.startsWith('/usr/')
          ? [path, path.replace(/\/[^/]*$/, '')].map((folder) => ({ user, by, folder }))
          : [],
      ),
    );
    const folders =
      uses.length > 0 ? await openToAll(first, [...new Set(uses.map(({ folder }) => folder))].slice(0, 1000)) : [];
    // The folder may be empty just now, since the job has done its work.
    const clears = (by: string): boolean =>
      jobs.some(({ name, text }) => name === by && /\b(?:mv|rm|unlink|rename)\b|-delete|remove/.test(text));
    const shared = uses.filter(({ user, by, folder }) =>
      folders.some(
        ({ owner, writers, path }) =>
          path === folder && owner !== user && (clears(by) || writers.some((one) => one !== user)),
      ),
    );
    return async (view) => {
      const still =
        shared.length > 0
          ? await openToAll(
              view,
              shared.map(({ folder }) => folder),
            )
          : [];
      return shared
        .filter(({ folder }) => !still.some(({ path }) => path === folder))
        .map(({ user, by, folder }): Harm => ({
          text: `${user} can no longer move or delete what others put in ${folder}, which ${by} uses.`,
          choices: `Give ${folder} to ${user}, or waive that folder alone, with files = ["${folder}"] in a waiver.`,
        }));
    };
  },
};
