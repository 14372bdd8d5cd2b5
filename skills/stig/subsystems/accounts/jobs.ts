/** What accounts do here unattended: their cron jobs, their timers, and the services that are not root's. */
import { script } from '../../host/ssh/scripts.js';
import { cronJobs } from '../cron/tables.js';
import { type View, askParts, linesIn } from '../evidence.js';
import { unitsOf } from '../services/units.js';
import type { Account } from './people.js';

const SCRIPTS = script(import.meta.url, 'scripts.sh');
/** Each costs a few processes in every check. */
const MOST_ACCOUNTS = 50;

export interface Job {
  user: string;
  /** Such as "ledger.service", or "the cron job in /etc/cron.d/backup". */
  name: string;
  cron: boolean;
  /** Its command, and the scripts which that names. */
  text: string;
}

/** They may hold `*`. */
export function pathsNamed(text: string): string[] {
  return [...new Set(text.match(/(?<![\w/.$})*~-])\/[\w.+@-]+(?:\/[\w.+@*-]+)+/g))];
}

export async function jobsOf(view: View): Promise<Job[]> {
  const byCron = cronJobs(view.files).map(({ user, path, command }) => ({
    user,
    name: `the cron job in ${path}`,
    cron: true,
    text: command,
  }));
  const byUnit = (await unitsOf(view))
    .filter(({ Id, ActiveState, TriggeredBy }) => !Id.startsWith('user@') && (ActiveState === 'active' || TriggeredBy))
    .map(({ Id, User, ExecStart, TriggeredBy }) => ({
      user: User || (TriggeredBy.includes('.timer') ? 'root' : ''),
      name: Id,
      cron: false,
      text: ExecStart,
    }));
  const jobs = [...byCron, ...byUnit.filter(({ user }) => user !== '')];
  jobs.push(
    ...view.files
      .paths(/^\/etc\/cron\.\w+ly\/[\w-]+$/)
      .map((path) => ({ user: 'root', name: `the job ${path}`, cron: true, text: path })),
  );
  const part = await askParts(view, SCRIPTS, ...new Set(jobs.flatMap(({ text }) => pathsNamed(text))));
  return jobs.map((job) => ({ ...job, text: [job.text, ...pathsNamed(job.text).map(part)].join('\n') }));
}

/** Those with a login, a job or a rule in sudoers. Where there are too many to try, the administrators and those with jobs come first. */
export function inUse(view: View, accounts: Account[], jobs: Job[]): { tried: Account[]; untried: Account[] } {
  const works = ({ name }: Account): boolean => name !== 'root' && jobs.some(({ user }) => user === name);
  const sudoers = linesIn(view.files, /^\/etc\/sudoers/).map(({ line }) => line);
  const named = sudoers.flatMap((line) => line.split(/[\s,=%]+/));
  const weighs = (account: Account): number =>
    Number(works(account) || [account, ...account.groups].some(({ name }) => named.includes(name)));
  const all = accounts
    .filter(
      (account) =>
        account.canLogIn ||
        works(account) ||
        (account.uid !== '0' && sudoers.some((line) => line.split(/[\s,]/)[0] === account.name)),
    )
    .sort((a, b) => weighs(b) - weighs(a));
  return { tried: all.slice(0, MOST_ACCOUNTS), untried: all.slice(MOST_ACCOUNTS) };
}
