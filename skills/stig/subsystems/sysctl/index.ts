import { keyword } from '../lines.js';
import type { Subsystem } from '../subsystem.js';
import { noUserNamespaces } from './namespaces.js';
import { runningValues } from './probe.js';

export const sysctl: Subsystem = {
  name: 'sysctl',
  owns: /\/sysctl\.(?:conf$|d\/)/,
  tools: [{ others: 'systemd-sysctl procps tuned tuned-adm', changes: /^sysctl:/ }],
  affects: 'Every program, since it sets how the kernel behaves',
  formats: [{ files: /\/sysctl\.(conf$|d\/)/, key: keyword }],
  keeps: ['/usr/local/lib/sysctl.d'],
  probes: [runningValues],
  prerequisites: [noUserNamespaces],
};
