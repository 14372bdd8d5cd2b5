import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Files, type Gap, type Probe, type View, evidenceLines, linesIn } from '../evidence.js';
import { keyword } from '../lines.js';
import type { Guard } from '../subsystem.js';

const TRY = script(import.meta.url, 'try-repositories.sh');
const MAIN = /^\/etc\/(?:dnf\/dnf|yum)\.conf$/;
const CONFIG = /^\/etc\/(?:dnf\/dnf\.conf|yum\.repos\.d\/[^/]+\.repo)$/;

/** dnf takes its own settings from [main] alone, and of two there, the last. */
export const dnfSettings: Probe = (tests, view) => {
  const settings = evidenceLines(tests, MAIN, view).filter(({ line }) => line.includes('='));
  const gaps = settings.flatMap(({ path, line }): Gap[] => {
    const main = (view.files.text(path) ?? '').split(/^(?=\[)/m).filter((part) => part.startsWith('[main]'));
    const used = linesOf(main.join('')).findLast((one) => keyword(one) === keyword(line));
    if (used === line) return [];
    const text = used ? `"${used}" in ${path} overrides "${line}"` : `"${line}" is outside [main] in ${path}`;
    return [{ text, paths: [path], cure: [{ step: 'set_line', path, section: 'main', line }] }];
  });
  return Promise.resolve(settings.length > 0 ? { asked: "dnf's [main] section", gaps } : undefined);
};

const signatureChecks = (files: Files): string =>
  JSON.stringify(linesIn(files, CONFIG).filter(({ line }) => /^(?:(?:repo_)?gpgcheck|gpgkey)\s*=/.test(line)));

const attempt = (view: View, ...options: string[]): Promise<string> =>
  view.ask('unshare -m bash -c "$@"', TRY, 'dnf', ...options);

/** It asks dnf only once a signature setting has changed, since that takes long. */
export const repositoriesUsable: Guard = {
  name: 'repositories',
  when: /^file:\/etc\/(?:dnf|yum)/,
  learn(first) {
    let good = signatureChecks(first.files);
    return Promise.resolve(async (view) => {
      const now = signatureChecks(view.files);
      if (now === good) return [];
      const answer = await attempt(view);
      const said = linesOf(answer).slice(-3).join(' ').slice(0, 400);
      if (answer.endsWith('works')) {
        good = now;
        return [];
      }
      if (!(await attempt(view, '--nogpgcheck')).endsWith('works')) {
        return [
          {
            text: `Whether dnf can still install is not known, since it fails without signature checks too: ${said}`,
            warning: true,
          },
        ];
      }
      const choices = 'Sign the mirror and name its key in gpgkey= of its .repo file, or waive the rule.';
      return [{ text: `With signatures checked, dnf can no longer install from its repositories: ${said}`, choices }];
    });
  },
};
