import type { Subsystem } from '../subsystem.js';
import { runningServices } from './guard.js';
import { managerSettings, unitStates } from './probe.js';

const reload = { when: /^file:\/etc\/systemd\/system\/[^/]+(?:\.d\/[^/]+)?$/, script: 'systemctl daemon-reload' };

export const services: Subsystem = {
  name: 'services',
  liveCommands: [/^systemctl is-/],
  owns: /^file:\/etc\/systemd\/system\//,
  // The site's own scripts, which its units and jobs run.
  keeps: ['/usr/local/sbin', '/usr/local/bin/*.sh', '/usr/local/etc'],
  stages: { services: /systemdunit/ },
  regenerate: reload,
  activate: reload,
  probes: [unitStates, managerSettings],
  guards: [runningServices],
};
