import { count, oneLine } from '../../../../appliance/sdk.js';
import { type View, NoAnswer } from '../evidence.js';
import { cronService, withStacks } from '../pam/stack.js';
import type { Guard, Harm } from '../subsystem.js';
import { everyAccount } from './directory.js';
import { inUse, jobsOf } from './jobs.js';
import { useOf } from './logins.js';
import { type Account, lockOutDay } from './people.js';
import { type Tried, admit, tryOut } from '../scratch/scratch.js';

async function today(view: View): Promise<number> {
  const seconds = Number(await view.ask("printf '%(%s)T' -1"));
  if (Number.isNaN(seconds)) throw new NoAnswer('the guest does not tell the time');
  return seconds / 86_400;
}

function lossOf(before: Account, now: Account | undefined, day: number): string | undefined {
  if (!now) return 'no longer exists';
  if (before.canLogIn && !now.canLogIn) return 'can no longer log in';
  if (before.hasPassword && !now.hasPassword) return 'has lost its password';
  if (now.keys.length < before.keys.length) return 'has lost an authorized key';
  return lockOutDay(now.ageing) <= day && lockOutDay(before.ageing) > day
    ? 'has expired, or its password has'
    : undefined;
}

/** A person renews a password that is about to expire. A job or another host only fails. */
function expiryOf(before: Account, now: Account | undefined, day: number): string | undefined {
  const last = lockOutDay(now?.ageing ?? '::');
  if (last >= lockOutDay(before.ageing)) return undefined;
  return `is used only by jobs or other hosts, which will be refused when its password expires in ${count(Math.ceil(last - day), 'day')}`;
}

async function turnedAway(
  { name, service }: { name: string; service: string },
  said: string,
  view: View,
): Promise<Harm> {
  const sessions = Number(await view.ask('who | awk -v name="$1" \'$1 == name { n++ } END { print n + 0 }\'', name));
  const open = sessions > 0 ? ` It has ${count(sessions, 'session')} open.` : '';
  const cure = /too many/i.test(said)
    ? `End sessions of ${name}, or let its programs open fewer`
    : `Renew or retire the account ${name}`;
  return {
    text: `The account ${name} is now turned away by the PAM stack of ${service}: "${oneLine(said, 200)}".${open}`,
    choices: `${cure}, or waive the rule.`,
  };
}

/** Every person can still log in, and cron still runs every account's jobs. */
export const accountsInUse: Guard = {
  name: 'accounts',
  when: /^file:(?:\/etc\/(?:passwd|shadow|group|pam\.d\/|security\/|nsswitch|authselect|cron\.(?:allow|deny))|.*\/authorized_keys$)/,
  async learn(first) {
    const jobs = await jobsOf(first);
    const { tried, untried } = inUse(first, await everyAccount(first), jobs);
    const { logins, attended } = await useOf(first);
    const cron = cronService(first.files);
    const uses = tried.flatMap(({ name, canLogIn }) =>
      [
        ...(canLogIn ? withStacks(first.files, ['sshd']) : []),
        ...(cron && jobs.some((job) => job.cron && job.user === name && name !== 'root') ? [cron] : []),
      ].map((service) => ({ name, service })),
    );
    const admitted = (view: View): Promise<Tried[]> =>
      tryOut(
        view,
        uses.map(({ service, name }) => admit(service, name)),
      );
    const isUnattended = (name: string): boolean =>
      !attended.has(name) &&
      [...logins, ...jobs.filter((job) => job.cron && job.user !== 'root')].some(({ user }) => user === name);
    const before = await admitted(first);
    const harm = (name: string, loss: string): Harm => ({
      text: `The account ${name} ${loss}.`,
      choices: `Renew or retire the account ${name}, or waive the rule.`,
    });

    return async (view) => {
      const [accounts, day, now] = [await everyAccount(view), await today(view), await admitted(view)];
      const byName = new Map(accounts.map((account) => [account.name, account]));
      const lost = [...tried, ...untried].flatMap((account) => {
        const current = byName.get(account.name);
        const loss = lossOf(account, current, day) ?? (isUnattended(account.name) && expiryOf(account, current, day));
        return loss ? harm(account.name, loss) : [];
      });
      const refused: Harm[] = [];
      for (const [at, use] of uses.entries())
        if (before[at]?.ok && !now[at]?.ok) refused.push(await turnedAway(use, now[at]?.said ?? '', view));
      const limit = `For ${untried.length} more accounts, only the account files and sshd's settings are guarded.`;
      return [...lost, ...refused, ...(untried.length > 0 ? [{ text: limit, warning: true }] : [])];
    };
  },
};
