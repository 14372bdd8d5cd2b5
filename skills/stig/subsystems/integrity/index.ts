/** AIDE and AppArmor. */
import { unitWorks } from '../services/probe.js';
import type { Subsystem } from '../subsystem.js';
import { databaseHeader } from './probe.js';

export const integrity: Subsystem = {
  name: 'integrity',
  owns: /^file:\/(?:etc|var\/lib)\/aide/,
  tools: [{ others: 'aide aideinit update-aide.conf', changes: /^file:\/var\/lib\/aide\// }],
  affects: 'The disks, during each integrity check',
  stages: { database: /\/var\/lib\/aide|aide\.db|\^?database/i },
  probes: [databaseHeader, unitWorks('apparmor', 'aa-enabled', /^Yes/m)],
};
