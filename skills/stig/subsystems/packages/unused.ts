/** apt holds a package to be unused when no other package needs it, and knows nothing of the site's own jobs. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { jobsOf } from '../accounts/jobs.js';
import { type Files, askParts, linesIn } from '../evidence.js';
import { words } from '../lines.js';
import { servicesOf } from '../services/running.js';
import type { Guard, Harm } from '../subsystem.js';

const UNUSED = script(import.meta.url, 'unused.sh');

const removesUnused = (files: Files): boolean =>
  linesIn(files, /^\/etc\/apt\/apt\.conf/).some(({ line }) =>
    /^[\w:-]*(?:Remove-Unused-Dependencies|AutomaticRemove)\s+"(?:true|1|yes)"/i.test(line),
  );

export const packagesInUse: Guard = {
  name: 'packages in use',
  when: /^file:\/etc\/apt\/apt\.conf/,
  async learn(first) {
    const did = removesUnused(first.files);
    const users = [
      ...(await jobsOf(first)).map(({ name, text }) => ({ name, programs: text.match(/[\w.+-]+/g) ?? [] })),
      ...(await servicesOf(first)).map(({ unit, programs }) => ({
        name: unit,
        programs: programs.map((path) => path.replace(/.*\//, '')),
      })),
    ];
    return async (view) => {
      if (did || !removesUnused(view.files)) return [];
      return linesOf((await askParts(view, UNUSED))('unused'))
        .map(words)
        .flatMap(([name, path = '']): Harm[] => {
          const user = users.find(({ programs }) => programs.includes(path.replace(/.*\//, '')));
          const choices = `Keep it with \`apt-mark manual ${name}\`, or waive the rule.`;
          return user
            ? [{ text: `The nightly upgrade would remove ${name}, whose ${path} ${user.name} runs.`, choices }]
            : [];
        });
    };
  },
};
