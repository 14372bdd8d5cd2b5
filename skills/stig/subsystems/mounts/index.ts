import { words } from '../lines.js';
import { type Subsystem, validator } from '../subsystem.js';
import { mountsKept } from './guard.js';
import { mountOptions } from './probe.js';
import { noMountNeedsIt, remoteMounts } from './remote.js';

export const mounts: Subsystem = {
  name: 'mounts',
  owns: /^file:\/etc\/fstab$|^mount:/,
  refusals: [[/failed to map segment|permission denied(?! (?:for|to) | \()/i, /noexec/]],
  affects: 'Programs and devices on that file system',
  stages: { access: /\/etc\/fstab/ },
  formats: [{ files: /\/fstab$/, key: (line) => (words(line)[2] === 'swap' ? undefined : words(line)[1]) }],
  ownLines: [{ files: /^\/etc\/fstab$/ }],
  validators: [validator('findmnt --verify', /^\/etc\/fstab$/)],
  probes: [mountOptions],
  prerequisites: [noMountNeedsIt],
  guards: [mountsKept, remoteMounts],
};
