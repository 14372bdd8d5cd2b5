import { assigned } from '../lines.js';
import type { Subsystem } from '../subsystem.js';
import { jobRuns } from './probe.js';
import { undoneByJobs } from './undoing.js';

export const cron: Subsystem = {
  name: 'cron',
  owns: /^file:\/(?:etc|var\/spool)\/cron/,
  affects: 'Scheduled jobs',
  keeps: ['/var/spool/cron'],
  formats: [
    { files: /\/spool\/cron\//, key: assigned, mode: '0600' },
    { files: /\/(crontab$|cron\.d\/)/, key: assigned },
  ],
  probes: [jobRuns, undoneByJobs],
};
