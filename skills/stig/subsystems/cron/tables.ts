/** Reads cron's tables and knows its folders of jobs. */
import { type Files, linesIn } from '../evidence.js';
import { words } from '../lines.js';

const TABLES = /^\/etc\/(?:crontab$|cron\.d\/[\w-]+$)|^\/var\/spool\/cron\/(?:crontabs\/)?[^/.][^/]*$/;

export const CRON_SCHEDULE = /^\s*(@[a-z]+|[\d*][\d*,/-]*(\s+[\d*][\d*,/-]*){2}(\s+[\w*,/-]+){2})\s+/;

export function isPeriodicJob(path: string): boolean {
  return /^\/etc\/cron\.\w+ly\//.test(path);
}

/** The system's cron tables name a user in each line; a user's own table does not. */
export function cronTable(path: string): 'system' | 'user' | undefined {
  if (/^\/etc\/(crontab$|cron\.d\/)/.test(path)) return 'system';
  return path.startsWith('/var/spool/cron/') ? 'user' : undefined;
}

export function cronCommand(path: string, line: string): string | undefined {
  const table = cronTable(path);
  if (!table || !CRON_SCHEDULE.test(line)) return undefined;
  const rest = line.replace(CRON_SCHEDULE, '');
  return table === 'user' ? rest : /^[a-z_][\w-]*\s+([^-\s].*)/.exec(rest)?.[1];
}

export interface CronJob {
  path: string;
  user: string;
  command: string;
  /** The lines before it in its table that set a variable. */
  variables: string[];
  atBoot: boolean;
}

export function cronJobs(files: Files): CronJob[] {
  const lines = linesIn(files, TABLES);
  return lines.flatMap(({ path, line }, at) => {
    const command = cronCommand(path, line);
    const user = cronTable(path) === 'user' ? path.replace(/.*\//, '') : words(line.replace(CRON_SCHEDULE, ''))[0];
    if (!command || !user) return [];
    const variables = lines
      .slice(0, at)
      .flatMap((one) => (one.path === path && /^\w+\s*=/.test(one.line) ? one.line : []));
    return { path, user, command, variables, atBoot: line.startsWith('@reboot') };
  });
}
