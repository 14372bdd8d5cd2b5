import { script } from '../../host/ssh/scripts.js';
import type { Subsystem } from '../subsystem.js';
import { runningServices } from './guard.js';
import { leftOff } from './left-off.js';
import { managerSettings, unitStates } from './probe.js';

const UNITS = /^file:\/etc\/systemd\/system\/[^/]+(?:\.d\/[^/]+)?$/;

export const services: Subsystem = {
  name: 'services',
  liveCommands: [/^systemctl is-/],
  owns: /^file:\/etc\/systemd\/system\//,
  // The site's own scripts, which its units and jobs run.
  keeps: ['/usr/local/sbin', '/usr/local/bin/*.sh', '/usr/local/etc'],
  stages: { services: /systemdunit/ },
  regenerate: { when: UNITS, script: 'systemctl daemon-reload' },
  activate: { when: UNITS, script: script(import.meta.url, 'reload.sh') },
  precautions: [leftOff],
  probes: [unitStates, managerSettings],
  guards: [runningServices],
};
