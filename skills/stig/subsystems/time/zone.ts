/** cron and systemd read a job's hour in the system's time zone, so another zone moves every job. */
import { someOf } from '../../../../appliance/sdk.js';
import { script } from '../../host/ssh/scripts.js';
import { CRON_SCHEDULE, cronTable } from '../cron/tables.js';
import { type Files, linesIn } from '../evidence.js';
import { words } from '../lines.js';
import type { Guard } from '../subsystem.js';

const PACKAGED = script(import.meta.url, '../packages/packaged.sh');
const OFFSETS = 'for month in 01 07; do date -d "2030-$month-15" +%z; done';

/** The files with a job that is set for a certain hour. */
function setForAnHour(files: Files): string[] {
  const lines = linesIn(files, /^\/(?:etc\/cron(?:tab$|\.d\/)|var\/spool\/cron\/|etc\/systemd\/system\/[^/]+\.timer)/);
  const timed = lines.filter(({ path, line }) =>
    cronTable(path)
      ? CRON_SCHEDULE.test(line) &&
        /^\d/.test(words(line)[1] ?? '') &&
        !line.startsWith('@') &&
        !/\/etc\/cron\.\w+ly/.test(line)
      : /^OnCalendar=.*(?<![*/\d])\d[\d,.]*:[\d*/,:.]+$/.test(line),
  );
  return [...new Set(timed.map(({ path }) => path))];
}

export const jobsKeepTheirHour: Guard = {
  name: 'time zone',
  when: /^file:\/etc\/(?:localtime|timezone)$/,
  async learn(first) {
    const before = await first.ask(OFFSETS);
    const all = before === '+0000\n+0000' ? [] : setForAnHour(first.files);
    const packaged = all.length > 0 ? (await first.ask(PACKAGED, ...all)).split('\n') : [];
    // Nobody minds when the distribution's own jobs run.
    const jobs = all.filter((path) => !packaged.includes(path) || path === '/etc/crontab');
    return async (view) => {
      const now = await view.ask(OFFSETS);
      if (now === before || jobs.length === 0) return [];
      return [
        {
          text: `With the time zone at ${words(now)[0]} in place of ${words(before)[0]}, the jobs in ${someOf(jobs, 5)} would run at other hours.`,
          choices: 'Work their hours out in UTC, and change them and the zone by hand. Or waive the rule.',
        },
      ];
    };
  },
};
