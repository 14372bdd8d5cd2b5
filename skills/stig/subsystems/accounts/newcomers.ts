/** The defaults for new accounts leave every account as it is. Where a job makes accounts, the harm shows in its next. */
import { type View, NoAnswer } from '../evidence.js';
import { CREATE_ACCOUNT, tryOut } from '../scratch/scratch.js';
import type { Guard, Harm } from '../subsystem.js';
import { jobsOf } from './jobs.js';
import { accountsOf, lockOutDay } from './people.js';

async function newcomer(view: View): Promise<{ expires: boolean; homeMode: number }> {
  const [made] = await tryOut(view, [CREATE_ACCOUNT]);
  const [, , changed, , most, , , expiry] = /^stigwright-new:.*/m.exec(made?.said ?? '')?.[0].split(':') ?? [];
  const homeMode = parseInt(/^home ([0-7]+)$/m.exec(made?.said ?? '')?.[1] ?? '', 8);
  if (Number.isNaN(homeMode)) throw new NoAnswer(`useradd made no scratch account: ${made?.said}`);
  return { expires: lockOutDay(`${changed}:${most}:${expiry}`) < Infinity, homeMode };
}

export const newAccounts: Guard = {
  name: 'new accounts',
  when: /^file:\/etc\/(?:login\.defs|default\/useradd)$/,
  async learn(first) {
    const job = (await jobsOf(first)).find(({ text }) => /\b(?:useradd|adduser|newusers)\s/.test(text));
    if (!job) return () => Promise.resolve([]);
    const before = await newcomer(first);
    const byKey = accountsOf(first.files).some(
      ({ uid, keys, hasPassword }) => uid !== '0' && keys.length > 0 && !hasPassword,
    );
    const published = first.files.paths(/^\/etc\/skel\/[^.]/)[0];
    return async (view) => {
      const now = await newcomer(view);
      const harms: Harm[] = [];
      if (byKey && now.expires && !before.expires && !/chpasswd|chage|PASS_MAX_DAYS/.test(job.text))
        harms.push({
          text: `The accounts that ${job.name} makes from now on would expire with a password that nobody has, and be refused by key too.`,
          choices: 'Have that job run `chage -M -1` for an account without a password, or waive the rule.',
        });
      if (published && before.homeMode & ~now.homeMode & 0o011 && !/\bchmod\b|HOME_MODE/.test(job.text))
        harms.push({
          text: `The homes that ${job.name} makes from now on would have the mode ${now.homeMode.toString(8)}, so that others could not reach their copy of ${published}.`,
          choices: 'Set HOME_MODE in /etc/login.defs to the mode that they need, or waive the rule.',
        });
      return harms;
    };
  },
};
