/** A log that a change begins, and that nothing rotates, grows until the disk is full. */
import { isAt } from '../../scap/oval/places.js';
import type { Gap } from '../evidence.js';
import { addedLines, isComment } from '../lines.js';
import type { LooseEnds } from '../subsystem.js';
import { rotations } from './rotation.js';

/** These name a log in order to watch it or to set its rights, or they rotate their own. */
const NOT_WRITERS = /^file:\/(?:etc\/(?:audit|aide|logrotate|apparmor|selinux)|var\/)|tmpfiles\.d\//;
const LOG = /(?<![\w/.])\/var\/log(?:\/[\w.@+-]+)+(?![\w.@+/*%$-])/g;

/** How often, and how many are kept, is left to the site's logrotate.conf. Only a syslog daemon is known to reopen its files. */
function stanza(log: string, bySyslog: boolean): string {
  const reopen = ['nocreate', 'postrotate', '  systemctl kill -s HUP rsyslog.service || true', 'endscript'];
  const lines = ['missingok', 'notifempty', ...(bySyslog ? reopen : ['copytruncate'])];
  return `${log} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
}

export const unrotatedLogs: LooseEnds = ({ effects }, { files }) => {
  const patterns = rotations(files).map(({ pattern }) => pattern);
  const gaps = effects.flatMap(({ resource, diff }) => {
    const lines = NOT_WRITERS.test(resource) ? [] : addedLines(diff).filter((line) => !isComment(line));
    return [...new Set(lines.flatMap((line) => line.match(LOG) ?? []))]
      .filter((log) => files.file(log)?.type !== 'd' && !patterns.some((pattern) => isAt(log, pattern)))
      .map((log): Gap => {
        const path = `/etc/logrotate.d/${log.slice('/var/log/'.length).replace(/\W/g, '-')}-log`;
        return {
          text: `nothing rotates ${log}, so it would fill the disk`,
          paths: [log],
          cure: [
            { step: 'package', name: 'logrotate', state: 'installed' },
            { step: 'write_file', path, content: stanza(log, resource.includes('rsyslog')), mode: '0644' },
          ],
        };
      });
  });
  return Promise.resolve(gaps);
};
