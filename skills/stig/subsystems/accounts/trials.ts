import { type Gap, type Probe, type View, NoAnswer, evidenceLines, linesIn, subjectOf } from '../evidence.js';
import { words } from '../lines.js';
import { withArgument } from '../pam/cures.js';
import { parsePam } from '../pam/stack.js';
import { CREATE_ACCOUNT, STRONG, changePassword, tryOut } from '../scratch/scratch.js';

/** Each setting, and the field of /etc/shadow that a new account gets from it. */
const AGEING = { PASS_MIN_DAYS: 3, PASS_MAX_DAYS: 4, PASS_WARN_AGE: 5, INACTIVE: 6 };
const HASHES: Record<string, string> = { sha256: '$5$', sha512: '$6$', yescrypt: '$y$', gost_yescrypt: '$gy$' };

/** The value of a setting of login.defs or of useradd's defaults. The last line wins. */
export function loginDefault(view: View, key: string): string | undefined {
  const settings = linesIn(view.files, /^\/etc\/(?:login\.defs|default\/useradd)$/);
  return settings.map(({ line }) => line.split(/[\s=]+/)).findLast(([name]) => name === key)?.[1];
}

export const newAccount: Probe = async (tests, view) => {
  const subject = subjectOf(tests);
  const fields = Object.entries(AGEING).filter(([key]) => subject.includes(key));
  if (fields.length === 0 || !/login\.defs|default\/useradd/.test(subject)) return undefined;
  const [made] = await tryOut(view, [CREATE_ACCOUNT]);
  const row = /^stigwright-new:.*/m.exec(made?.said ?? '')?.[0].split(':');
  if (!row) throw new NoAnswer(`useradd made no scratch account: ${made?.said}`);
  const gaps = fields
    .filter(([key, at]) => Number(row[at] || -1) !== Number(loginDefault(view, key)))
    .map(([key, at]) => ({ text: `a new account gets ${row[at] || 'no value'} for ${key}` }));
  return { asked: 'a new scratch account', gaps };
};

/** An argument of pam_unix overrides login.defs. */
export const newHash: Probe = async (tests, view) => {
  const subject = subjectOf(tests);
  const byPam = evidenceLines(tests, /\/pam\.d\//, view)
    .flatMap(({ line }) => (parsePam(line)?.type === 'password' ? words(line) : []))
    .find((word) => Object.hasOwn(HASHES, word) && subject.includes(word));
  const method =
    byPam ?? (subject.includes('ENCRYPT_METHOD') ? loginDefault(view, 'ENCRYPT_METHOD')?.toLowerCase() : '');
  const wanted = method && HASHES[method];
  if (!wanted) return undefined;
  const [changed] = await tryOut(view, [changePassword(STRONG)]);
  if (!changed?.ok) throw new NoAnswer(`a scratch account cannot change its password: ${changed?.said}`);
  const found = /stigwright-user:(\$\w+\$)/.exec(changed.said)?.[1] ?? 'something else';
  const gap: Gap = {
    text: `a new password's hash begins with ${found}, where ${method} gives ${wanted}`,
    cure: withArgument(
      view.files,
      'password',
      'pam_unix.so',
      ['md5', 'blowfish', ...Object.keys(HASHES)].join('|'),
      method,
    ),
  };
  return { asked: 'a changed scratch password', gaps: found === wanted ? [] : [gap] };
};
