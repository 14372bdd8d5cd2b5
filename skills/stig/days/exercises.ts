/** What a server does on ordinary days, each as a command that can be given to its clone. */
import { oneLine, redact } from '../../../appliance/sdk.js';
import { script } from '../host/ssh/scripts.js';
import type { Command } from '../host/ssh/types.js';
import { everyAccount } from '../subsystems/accounts/directory.js';
import { useOf } from '../subsystems/accounts/logins.js';
import { type CronJob, cronJobs, isPeriodicJob } from '../subsystems/cron/tables.js';
import type { View } from '../subsystems/evidence.js';
import { served } from '../subsystems/firewall/listening.js';
import { words } from '../subsystems/lines.js';
import { cronService } from '../subsystems/pam/stack.js';
import { servicesOf } from '../subsystems/services/running.js';
import { unitsOf } from '../subsystems/services/units.js';

const [JOB, UNIT, LOGIN, REQUESTS, AGAIN] = ['job', 'unit', 'login', 'requests', '../subsystems/services/again'].map(
  (name) => script(import.meta.url, `${name}.sh`),
) as [string, string, string, string, string];
/** The system's own, which a restart of the whole clone has tried, and on which our connection rests. */
const NOT_RESTARTED =
  /^(?:systemd-|dbus|.*getty|stigwright|NetworkManager|networking|ifup@|auditd|sshd?@|polkit|firewalld)/;
const MOST_ACCOUNTS = 20;
/** A job that has not ended by then is stopped, and counts as not tried. */
export const JOB_SECONDS = 120;

export interface Exercise {
  kind: 'restart' | 'port' | 'login' | 'job' | 'rotation';
  /** It is the same before and after the changes. */
  name: string;
  /** It must still work months later. A person's login need not, since a person renews a password. */
  lasts?: boolean;
  /** `had` is what it showed to work before the changes. */
  command(when: { seconds: number; had: string[]; later: boolean }): Omit<Command, 'seconds'>;
}

/** In a table, % ends the command and begins a line of its input. */
function cronExercise(
  { path, user, command, variables }: Omit<CronJob, 'atBoot'>,
  view: View,
  attended: Set<string>,
): Exercise {
  const [code = '', ...input] = command.split(/(?<!\\)%/).map((part) => part.replaceAll('\\%', '%'));
  // PAM would refuse the job for a password that somebody will have renewed by then.
  const isRenewed = user === 'root' || attended.has(user);
  const settings = variables.map((line) => line.replace(/\s*=\s*(["']?)(.*)\1$/, '=$2'));
  return {
    kind: 'job',
    name: path === command ? `the job ${path}` : `${user}'s cron job "${oneLine(redact(command), 120)}" in ${path}`,
    lasts: true,
    command: ({ seconds, later }) => ({
      script: JOB,
      args: [user, later && isRenewed ? '' : (cronService(view.files) ?? ''), String(seconds), code, ...settings],
      input: input.map((line) => `${line}\n`).join(''),
    }),
  };
}

async function jobs(view: View, attended: Set<string>): Promise<Exercise[]> {
  const { files } = view;
  const periodic = files
    .paths(/^\/etc\/cron\.\w+\/[\w-]+$/)
    .filter((path) => isPeriodicJob(path) && parseInt(files.file(path)?.mode ?? '', 8) & 0o111)
    .map((path) => ({ path, user: 'root', command: path, variables: [] }));
  const tabled = cronJobs(files).filter(
    ({ command, atBoot }) => !atBoot && !/run-parts\b.* \/etc\/cron\./.test(command),
  );
  const hasCron = files.value('unit:cron.service') ?? files.value('unit:crond.service');
  const timed = (await unitsOf(view, ['*.timer']))
    .filter(({ ActiveState }) => ActiveState === 'active')
    .flatMap(({ Triggers }) => words(Triggers).filter((unit) => unit.endsWith('.service')));
  return [
    ...(hasCron ? [...tabled, ...periodic] : []).map((job) => cronExercise(job, view, attended)),
    ...timed.sort().map((unit): Exercise => ({
      kind: 'job',
      name: `the timer's job ${unit}`,
      lasts: true,
      command: ({ seconds }) => ({ script: UNIT, args: [unit, String(seconds)] }),
    })),
  ];
}

/** In the order in which they are done. */
export async function exercisesOf(view: View): Promise<Exercise[]> {
  const [services, { ports }, { attended, logins }] = [await servicesOf(view), await served(view), await useOf(view)];
  const people = (await everyAccount(view)).filter(({ canLogIn, name }) => canLogIn && name !== view.user);
  const tcp = new Map(ports.filter(({ name }) => name.endsWith('/tcp')).map((port) => [port.name, port]));
  return [
    ...services
      .filter(({ unit }) => !NOT_RESTARTED.test(unit))
      .sort((a, b) => a.unit.localeCompare(b.unit))
      .map(({ unit }): Exercise => ({
        kind: 'restart',
        name: `the restart of ${unit}`,
        command: () => ({ script: AGAIN, args: [unit, 'restart', '0.3'] }),
      })),
    ...[...tcp.values()].map(({ name, unit, outside = '*' }): Exercise => {
      const { logs = [], names = [] } = services.find((service) => service.unit === unit) ?? {};
      const folders = names.filter((path) => /^\/(?:srv|opt|home|data|var\/www)\b/.test(path));
      const host = outside.replace(/:.*/, '').replace('*', '127.0.0.1');
      return {
        kind: 'port',
        name: `port ${name} of ${unit}`,
        command: ({ had }) => ({
          script: REQUESTS,
          args: [
            host,
            name.replace('/tcp', ''),
            ...(had.length > 0 ? had.map((one) => one.replace('the page ', 'page=')) : [...logs, ...folders]),
          ],
        }),
      };
    }),
    ...people.slice(0, MOST_ACCOUNTS).map(({ name, hasPassword }): Exercise => ({
      kind: 'login',
      name: `the account ${name}`,
      lasts: !attended.has(name) && (!hasPassword || logins.some(({ user }) => user === name)),
      command: () => ({ script: LOGIN, args: [name] }),
    })),
    ...(await jobs(view, attended)),
    {
      kind: 'rotation',
      name: 'the rotation of the logs',
      command: () => ({ script: 'logrotate -f /etc/logrotate.conf' }),
    },
  ];
}
