import { script } from '../../host/ssh/scripts.js';
import { keyword } from '../lines.js';
import { type Format, type Subsystem, validator } from '../subsystem.js';
import { featuresInUse } from './features.js';
import { sshAccess } from './guard.js';
import { CHECKED_CLIENTS, clientsKnown, sshPeers } from './peers.js';
import { effectiveSettings } from './probe.js';

/** Keywords that may repeat, each line adding to the others. */
const LISTS =
  /^(include|port|listenaddress|hostkey|acceptenv|sendenv|subsystem|identityfile|(allow|deny)(users|groups))$/;
const FILES = /^file:\/etc\/(?:ssh\/|crypto-policies\/back-ends\/opensshserver)/;

const config: Format = {
  files: /\/sshd?_config(\.d\/|$)/,
  key: (line) => (LISTS.test(keyword(line)) ? undefined : keyword(line)),
  end: /^\s*(match\s|host\s+(?!\*\s*$))/i,
};

export const sshd: Subsystem = {
  name: 'sshd',
  owns: FILES,
  affects: 'People and jobs that use SSH, from their next connection',
  refusals: [
    [/no matching key exchange/, /kexalgorithms/i],
    [/no matching cipher/, /ciphers/i],
    [/no matching MAC/, /macs/i],
    [/no matching host key|not in PubkeyAccepted/, /key(?:accepted)?(?:algorithms|keytypes)/i],
    [/not allowed because|ROOT LOGIN REFUSED/, /(?:allow|deny)(?:users|groups)|permitroot/i],
  ],
  dependsOn: /^file:\/etc\/(?:systemd\/system\/sshd?\.service|default\/ssh$|sysconfig\/sshd$)/,
  keeps: ['/root/.ssh', '/home/*/.ssh'],
  stages: { access: /\/etc\/ssh/ },
  formats: [{ ...config, files: /\/sshd_config\.d\//, mode: '0600' }, config],
  validators: [validator('sshd -t', /^\/etc\/(ssh|crypto-policies)\//)],
  activate: { when: FILES, script: script(import.meta.url, 'reload.sh') },
  probes: [effectiveSettings],
  guards: [sshAccess, sshPeers, featuresInUse],
  prerequisites: [clientsKnown],
  site: [CHECKED_CLIENTS],
};
