import type { Subsystem } from '../subsystem.js';
import { dnfSettings, repositoriesUsable } from './dnf.js';
import { aptSettings, filesPresent, nothingInItsPlace, removedWithItsKind } from './probes.js';
import { undoneByUpgrade } from './shipped.js';
import { packagesInUse } from './unused.js';

/** Any package may register itself with PAM or the name service. */
const BY_PACKAGES =
  /^package:|^file:\/(?:etc\/(?:pam\.d\/common-|nsswitch\.conf)|var\/lib\/(?:pam\/|dpkg\/(?:statoverride|diversions)))/;

export const packages: Subsystem = {
  name: 'packages',
  owns: /^packages?:|^file:\/(?:etc|var\/lib|usr\/bin)\/(?:apt|dpkg|dnf|yum|rpm)/,
  tools: [
    { others: 'apt apt-get dnf yum', changes: BY_PACKAGES, reads: /^(?:-\S+ )*(?:list|info|repolist)\b/ },
    {
      others: 'dpkg',
      changes: BY_PACKAGES,
      reads: /^-[lLsSV]\b|(?:^| )--(?:verify|list|status|compare-versions)(?: |$)/,
    },
    { others: 'rpm', changes: BY_PACKAGES, reads: /(?:^| )(?:-[qV]\w*|--(?:query|verify))(?: |$)/ },
    { programs: 'dpkg-statoverride dpkg-divert', changes: /^file:\/var\/lib\/dpkg\/(?:statoverride|diversions)/ },
    { programs: 'yum-config-manager', changes: /^file:\/etc\/(?:yum|dnf)/ },
  ],
  keeps: ['/var/lib/dpkg/statoverride', '/var/lib/dpkg/diversions'],
  affects: 'Whoever installs or updates packages',
  generated: [[/^(\/usr)?\/lib\//, 'the next update of its package would undo the edit. Override it under /etc.']],
  probes: [filesPresent, nothingInItsPlace, aptSettings, dnfSettings],
  precautions: [removedWithItsKind],
  looseEnds: [undoneByUpgrade],
  guards: [repositoriesUsable, packagesInUse],
};
