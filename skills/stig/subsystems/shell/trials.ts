/** What a new login really has, after PAM and every profile have had their say. */
import type { Step } from '../steps.js';
import { inLoginShell, tryOut } from '../scratch/scratch.js';
import { loginDefault } from '../accounts/trials.js';
import { type Probe, type View, NoAnswer, evidenceLines, subjectOf, textsOf } from '../evidence.js';
import { splitLines } from '../lines.js';
import { loginServices, modulesOf } from '../pam/stack.js';
import { otherShellsGaps } from './other-shells.js';
import { replaceStatements, statementsIn } from './edit.js';

const PROFILES = /^\/etc\/(?:profile|profile\.d\/[^/]+\.sh|(?:bash\.)?bashrc|skel\/\.(?:bashrc|(?:bash_)?profile))$/;
const UMASK = /^umask\s+([0-7]+)\b/;

async function newLogin(view: View): Promise<{ umask: string; tmout: string; said: string; service: string }> {
  const [service = 'other'] = loginServices(view.files);
  const [tried] = await tryOut(view, [inLoginShell(service, 'echo "has $(umask) $TMOUT."')]);
  const [, umask, tmout = ''] = /has ([0-7]+) (.*)\.$/m.exec(tried?.said ?? '') ?? [];
  if (!tried || !umask) throw new NoAnswer(`a scratch account got no login shell: ${tried?.said}`);
  return { umask, tmout, said: tried.said, service };
}

/** Puts `by` in the place of the profiles' statements that `isRival` picks. A lone `:` is removed where it can be. */
function replacing(
  view: View,
  isRival: (statement: string, path: string) => boolean,
  by: string,
): (Step & { path: string })[] {
  return [...textsOf(view.files, PROFILES)].flatMap(([path, text]) => {
    const rivals = statementsIn(text, (statement) => !statement.includes('\n') && isRival(statement, path));
    const after = splitLines(replaceStatements(text, rivals, by));
    return splitLines(text).flatMap((present, at): (Step & { path: string })[] => {
      const [replace, line = ''] = [present.trim(), after[at]?.trim()];
      if (line === replace) return [];
      return [line === ':' ? { step: 'remove_line', path, line: replace } : { step: 'set_line', path, replace, line }];
    });
  });
}

export const loginUmask: Probe = async (tests, view) => {
  const subject = subjectOf(tests);
  if (!/umask/i.test(subject)) return undefined;
  const inProfiles = [...textsOf(view.files, PROFILES)]
    .filter(([path]) => subject.split('\n').some((one) => one.replace(/^\^|\$$/g, '') === path))
    .flatMap(([, text]) => [...text.matchAll(/^[^#\n]*\bumask\s+([0-7]+)/gm)].map((found) => found[1]));
  const wanted = subject.includes('login.defs') ? loginDefault(view, 'UMASK') : inProfiles.at(-1);
  if (!wanted) return undefined;
  const isLooser = (mask: string | undefined): boolean =>
    mask !== undefined && (parseInt(wanted, 8) & ~parseInt(mask, 8)) !== 0;
  const { umask, service } = await newLogin(view);
  const asked = 'a new login';
  if (!isLooser(umask)) return { asked, gaps: [] };

  const rivals = replacing(view, (statement) => isLooser(UMASK.exec(statement)?.[1]), `umask ${wanted}`);
  const called = modulesOf(view.files, service, 'session').some(({ module }) => module === 'pam_umask.so');
  const shared = '/etc/pam.d/common-session';
  const path = view.files.text(shared) === undefined ? `/etc/pam.d/${service}` : shared;
  // With usergroups, which some builds assume, the group would get the owner's rights.
  const byPam: Step = { step: 'set_line', path, line: 'session optional pam_umask.so nousergroups' };
  const causes = [
    ...rivals.map((step) => `${step.path} sets another`),
    ...(called ? [] : ['no PAM stack calls pam_umask']),
  ];
  const text = [`a new login has the umask ${umask}, not ${wanted}`, ...new Set(causes)].join('; ');
  const cure = called && rivals.length > 0 ? rivals : [...rivals, byPam];
  return { asked, gaps: [{ text, paths: cure.flatMap((step) => ('path' in step ? step.path : [])), cure }] };
};

export const loginTimeout: Probe = async (tests, view) => {
  const evidence = evidenceLines(tests, PROFILES, view);
  const limits = evidence.flatMap(({ line }) => /\bTMOUT=(\d+)/.exec(line)?.[1] ?? []).map(Number);
  if (limits.length === 0) return undefined;
  const { tmout, said, service } = await newLogin(view);
  const complains = said.includes('TMOUT: readonly');
  const asked = 'a new login';
  const others = await otherShellsGaps(view, service, Math.max(...limits));
  if (Number(tmout) > 0 && Number(tmout) <= Math.max(...limits) && !complains) return { asked, gaps: others };
  const kept = evidence.find(({ line }) => line.includes('TMOUT='))?.path;
  const sets = /^(?:(?:readonly|export|declare|typeset|unset)\s+(?:-\w+\s+)*)?TMOUT(?:=\S*)?$/;
  const cure = replacing(view, (statement, path) => path !== kept && sets.test(statement), ':');
  const paths = [...new Set(cure.map(({ path }) => path))];
  const also = paths.length > 0 ? `; it is also set in ${paths.join(', ')}` : '';
  const text = `a new login has TMOUT=${tmout}${complains ? ', and says that TMOUT is read-only' : ''}${also}`;
  return { asked, gaps: [{ text, paths, cure }, ...others] };
};
