/** The back ends are generated, so a list for SSH is set by a module of the policy, as crypto-policies(7) describes. */
import type { Step } from '../steps.js';
import { appended, scriptStep, subjectOf } from '../evidence.js';
import type { Remedy } from '../subsystem.js';
import { policyOf } from './modules.js';

/** The policy's names for OpenSSH's ciphers and MACs. */
function policyName(name: string): string | undefined {
  const [, bits, mode] = /^aes(\d+)-(gcm|ctr|cbc)(?:@openssh\.com)?$/.exec(name) ?? [];
  if (bits) return `AES-${bits}-${mode?.toUpperCase()}`;
  return /^(hmac-sha2-\d+)(?:-etm@openssh\.com)?$/.exec(name)?.[1]?.toUpperCase();
}

export function lineFor(list: string): string | undefined {
  const names = list.split(',').map(policyName);
  if (names.includes(undefined)) return undefined;
  const key = list.startsWith('hmac') ? 'mac' : 'cipher';
  return `${key}@SSH = ${[...new Set(names)].join(' ')}`;
}

/**
 * A further module would change the policy's name, which the STIG prescribes. So the line goes into the last module that
 * the policy has under /etc. Where it has none, the profile's own rule for the policy comes first.
 */
export const sshModule: Remedy = (tests, files): Step[] => {
  const subject = subjectOf(tests);
  const path = policyOf(files)
    .modules.map((name) => `/etc/crypto-policies/policies/modules/${name}.pmod`)
    .findLast((one) => files.file(one));
  const list = /\b(?:aes|hmac-)[\w@.-]+(?:,[\w@.-]+)+/.exec(subject)?.[0];
  const line = list && /back-ends\/openssh/.test(subject) && lineFor(list);
  return path && line ? [appended(path, line), scriptStep('update-crypto-policies')] : [];
};
