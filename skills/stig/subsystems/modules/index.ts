import { firstWords } from '../lines.js';
import type { Subsystem } from '../subsystem.js';
import { barredModules } from './probe.js';

export const modules: Subsystem = {
  name: 'modules',
  owns: /modprobe\.d\/|^module:/,
  tools: [{ programs: 'modprobe rmmod', changes: /^module:/ }],
  affects: 'Devices, protocols and file systems that need the module',
  formats: [{ files: /\/modprobe\.(conf$|d\/)/, key: (line) => firstWords(line, 2) }],
  probes: [barredModules],
};
