import { subjectOf } from '../evidence.js';
import { firstWords } from '../lines.js';
import type { Subsystem } from '../subsystem.js';
import { modulesInUse } from './guard.js';
import { barredModules } from './probe.js';

export const modules: Subsystem = {
  name: 'modules',
  owns: /modprobe\.d\/|^module:/,
  tools: [{ programs: 'modprobe rmmod', changes: /^module:/ }],
  facilities: [
    {
      key: 'kernel-modules',
      what: 'kernel modules of its own',
      absent: 'systemd-detect-virt -qc',
      neededBy: (tests) => /modprobe\.(?:d|conf)/.test(subjectOf(tests)),
    },
  ],
  affects: 'Devices, protocols and file systems that need the module',
  formats: [{ files: /\/modprobe\.(conf$|d\/)/, key: (line) => firstWords(line, 2) }],
  guards: [modulesInUse],
  probes: [barredModules],
};
