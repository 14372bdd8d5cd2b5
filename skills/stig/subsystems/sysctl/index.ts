import { namesTested } from '../evidence.js';
import { keyword } from '../lines.js';
import type { Subsystem } from '../subsystem.js';
import { noUserNamespaces } from './namespaces.js';
import { runningValues } from './probe.js';

export const sysctl: Subsystem = {
  name: 'sysctl',
  liveCommands: [/^sysctl /],
  owns: /\/sysctl\.(?:conf$|d\/)/,
  tools: [{ others: 'systemd-sysctl procps tuned tuned-adm', changes: /^sysctl:/ }],
  facilities: [
    {
      key: 'kernel-settings',
      what: 'kernel settings of its own',
      absent: '[[ ! -w /proc/sys/kernel/randomize_va_space ]]',
      // Each network has its own settings for IP.
      neededBy: (tests) => namesTested(tests, ['sysctl'], 'name').some((key) => !/^net\.ipv[46]\./.test(key)),
    },
  ],
  affects: 'Every program, since it sets how the kernel behaves',
  formats: [{ files: /\/sysctl\.(conf$|d\/)/, key: keyword }],
  keeps: ['/usr/local/lib/sysctl.d'],
  probes: [runningValues],
  prerequisites: [noUserNamespaces],
};
