import { firstWords } from '../lines.js';
import { restartIfRunning } from '../services/units.js';
import { type Subsystem, validator } from '../subsystem.js';
import { replaceServer, serversOnly, sourcesInUse } from './probe.js';
import { REPLACED_BY_CHRONY, sourcesCarriedOver, timeSources } from './sources.js';
import { jobsKeepTheirHour } from './zone.js';

/** Directives that repeat, once for each host or folder. */
const FOR_EACH = /^\s*(server|pool|peer|allow|deny|restrict|\w+dir)\s/;

export const time: Subsystem = {
  name: 'time',
  owns: /^file:\/etc\/chrony|^unit:chrony/,
  tools: [{ others: 'timedatectl', changes: /^file:\/etc\/(?:localtime|timezone)$|^unit:(?:chrony|systemd-timesync)/ }],
  cutOff: [/no selectable sources/],
  affects: 'Whatever depends on the clock',
  formats: [{ files: /\/(chrony|ntp)[^/]*(\.conf$|\/)/, key: (line) => firstWords(line, FOR_EACH.test(line) ? 2 : 1) }],
  validators: [validator('chronyd -p', /^\/etc\/chrony/, { command: 'chronyd -p >/dev/null' })],
  activate: {
    when: /^file:\/etc\/chrony/,
    script: `! chronyd -p &>/dev/null || ${restartIfRunning('chronyd')} 2>/dev/null`,
  },
  probes: [sourcesInUse],
  guards: [timeSources, jobsKeepTheirHour],
  precautions: [sourcesCarriedOver],
  replaceable: REPLACED_BY_CHRONY,
  remedies: [serversOnly],
  site: [
    {
      name: 'time_server',
      meaning: 'the authoritative time source',
      values: /time_servers$/i,
      checks: /chrony[^]*\bserver\b/,
      optionalFor: /\bmaxpoll\b/,
      format: /^[\w.:,-]+$/,
      several: true,
      lines: [{ files: /^\/etc\/chrony.*\.(?:conf|sources)$/, value: /^server\s+(\S+)/, renew: replaceServer }],
    },
  ],
};
