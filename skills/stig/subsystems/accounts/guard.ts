import { type View, NoAnswer } from '../evidence.js';
import { cronService, withStacks } from '../pam/stack.js';
import type { Guard, Harm } from '../subsystem.js';
import { inUse, jobsOf } from './jobs.js';
import { type Account, accountsOf, lockOutDay } from './people.js';
import { admit, tryOut } from '../scratch/scratch.js';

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

/** Every person can still log in, and cron still runs every account's jobs. */
export const accountsInUse: Guard = {
  name: 'accounts',
  when: /^file:(?:\/etc\/(?:passwd|shadow|group|pam\.d\/|security\/|nsswitch|authselect|cron\.(?:allow|deny))|.*\/authorized_keys$)/,
  async learn(first) {
    const jobs = await jobsOf(first);
    const { tried, untried } = inUse(first, jobs);
    const cron = cronService(first.files);
    const uses = tried.flatMap(({ name, canLogIn }) =>
      [
        ...(canLogIn ? withStacks(first.files, ['sshd']) : []),
        ...(cron && jobs.some((job) => job.cron && job.user === name) ? [cron] : []),
      ].map((service) => ({ name, service })),
    );
    const admitted = async (view: View): Promise<boolean[]> =>
      (
        await tryOut(
          view,
          uses.map(({ service, name }) => admit(service, name)),
        )
      ).map(({ ok }) => ok);
    const before = await admitted(first);
    const harm = (name: string, loss: string): Harm => ({
      text: `The account ${name} ${loss}.`,
      choices: `Renew or retire the account ${name}, or waive the rule.`,
    });

    return async (view) => {
      const [accounts, day, now] = [accountsOf(view.files), await today(view), await admitted(view)];
      const byName = new Map(accounts.map((account) => [account.name, account]));
      const lost = [...tried, ...untried].flatMap((account) => {
        const loss = lossOf(account, byName.get(account.name), day);
        return loss ? harm(account.name, loss) : [];
      });
      const refused = uses.filter((_, at) => before[at] && !now[at]);
      const limit = `For ${untried.length} more accounts, only the account files and sshd's settings are guarded.`;
      return [
        ...lost,
        ...refused.map(({ name, service }) => harm(name, `is now turned away by the PAM stack of ${service}`)),
        ...(untried.length > 0 ? [{ text: limit, warning: true }] : []),
      ];
    };
  },
};
