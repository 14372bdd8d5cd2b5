import { type Subsystem, validator } from '../subsystem.js';
import { sudoRights } from './guard.js';
import { filesRead, onlyTheExemption } from './probe.js';
import { mayTakeRole } from './roles.js';

export const sudo: Subsystem = {
  name: 'sudo',
  owns: /^file:\/etc\/sudoers/,
  affects: 'Administrators and jobs that use sudo',
  refusals: [[/a (?:password|terminal) is required|NOT in sudoers|command not allowed|must have a tty/]],
  stages: { access: /\/etc\/sudoers/ },
  formats: [
    { files: /\/sudoers(\.d\/|$)/, key: (line) => /^\s*Defaults\s+!?(\w+)\s*(=[^,]*)?$/.exec(line)?.[1], mode: '0440' },
  ],
  validators: [validator('visudo -c', /^\/etc\/sudoers/)],
  probes: [filesRead],
  prerequisites: [mayTakeRole],
  guards: [sudoRights],
  remedies: [onlyTheExemption],
};
