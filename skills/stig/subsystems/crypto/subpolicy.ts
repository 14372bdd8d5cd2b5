/** The back ends are generated, so a list for SSH is set by a module of the policy, as crypto-policies(7) describes. */
import type { Step } from '../steps.js';
import { linesIn, scriptStep, subjectOf } from '../evidence.js';
import type { Remedy } from '../subsystem.js';

/** The policy's names for OpenSSH's ciphers and MACs. */
function policyName(name: string): string | undefined {
  const [, bits, mode] = /^aes(\d+)-(gcm|ctr|cbc)(?:@openssh\.com)?$/.exec(name) ?? [];
  if (bits) return `AES-${bits}-${mode?.toUpperCase()}`;
  return /^(hmac-sha2-\d+)(?:-etm@openssh\.com)?$/.exec(name)?.[1]?.toUpperCase();
}

export function moduleFor(list: string): { key: string; line: string } | undefined {
  const names = list.split(',').map(policyName);
  if (names.includes(undefined)) return undefined;
  const key = list.startsWith('hmac') ? 'mac' : 'cipher';
  return { key, line: `${key}@SSH = ${[...new Set(names)].join(' ')}` };
}

/** Only under a policy that is FIPS already. Under any other, the profile's own rule for the policy comes first. */
export const sshModule: Remedy = (tests, files): Step[] => {
  const subject = subjectOf(tests);
  const policy = linesIn(files, /^\/etc\/crypto-policies\/config$/)[0]?.line ?? '';
  const list = /\b(?:aes|hmac-)[\w@.-]+(?:,[\w@.-]+)+/.exec(subject)?.[0];
  const module = list && /back-ends\/openssh/.test(subject) && policy.startsWith('FIPS') && moduleFor(list);
  if (!module) return [];
  const name = `STIGWRIGHT-SSH-${module.key.toUpperCase()}`;
  return [
    {
      step: 'write_file',
      path: `/etc/crypto-policies/policies/modules/${name}.pmod`,
      content: module.line,
      mode: '0644',
    },
    scriptStep('update-crypto-policies --set "$(update-crypto-policies --show | sed "s/:$1//"):$1"', name),
  ];
};
