import type { Step } from '../steps.js';
import { type Probe, evidenceLines } from '../evidence.js';
import { firstWords } from '../lines.js';
import { restartIfRunning } from '../services/units.js';
import { type Subsystem, validator } from '../subsystem.js';
import { afterRotation } from './rotation.js';
import { messageArrives } from './trial.js';
import { unrotatedLogs } from './unrotated.js';

const RSYSLOG = /^\/etc\/rsyslog\.(?:d\/[^/]+\.)?conf$/;

/** No trial can follow a message to another host, and the lines that send it there need the daemon all the same. */
const daemonRuns: Probe = async (tests, view) => {
  if (tests.some(({ type }) => type === 'file') || evidenceLines(tests, RSYSLOG, view).length === 0) return undefined;
  if ((await view.ask('pgrep -x rsyslogd || echo absent')) !== 'absent') return undefined;
  const cure: Step[] = [
    { step: 'package', name: 'rsyslog', state: 'installed' },
    { step: 'service', name: 'rsyslog', state: 'enabled' },
  ];
  return { asked: 'pgrep', gaps: [{ text: 'rsyslogd does not run', cure }] };
};

export const logging: Subsystem = {
  name: 'logging',
  owns: /^file:\/etc\/(?:rsyslog|logrotate|tmpfiles)\./,
  keeps: ['/usr/lib/tmpfiles.d'],
  affects: 'Whoever collects or reads the logs',
  formats: [
    { files: /\/rsyslog\.(conf$|d\/)/, key: (line) => /^\s*(\$(?!ModLoad|Include|template)\w+)\s/i.exec(line)?.[1] },
    { files: /\/tmpfiles\.d\//, key: (line) => firstWords(line, 2) },
  ],
  validators: [validator('rsyslogd -N1', /^\/etc\/rsyslog\./)],
  activate: { when: /^file:\/etc\/rsyslog\./, script: `! rsyslogd -N1 &>/dev/null || ${restartIfRunning('rsyslog')}` },
  probes: [afterRotation, daemonRuns],
  looseEnds: [unrotatedLogs],
  trials: [messageArrives],
  site: [
    {
      name: 'log_server',
      meaning: "the host that receives this system's logs and audit records",
      values: /remote_server|remote_loghost|loghost_address/i,
      format: /^[\w.:[\]-]+$/,
      lines: [
        { files: RSYSLOG, value: /^[^#]*\s@@?(?:\([^)]*\))?(\[[^\]]+\](?::\d+)?|[\w.:-]+)/, about: /rsyslog/ },
        { files: RSYSLOG, value: /^[^#]*\btarget="([^"]+)"/i, about: /rsyslog/ },
        { files: /\/audisp-remote\.conf$/, value: /^remote_server\s*=\s*(\S+)/, about: /audisp/ },
      ],
    },
  ],
};
