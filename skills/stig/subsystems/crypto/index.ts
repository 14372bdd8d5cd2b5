import { type Subsystem, validator } from '../subsystem.js';
import { type Probe, evidenceLines, scriptStep } from '../evidence.js';
import { modulesNamed, policyServes } from './modules.js';
import { sshModule } from './subpolicy.js';

/** Programs read the back ends, which are generated from the policy only when somebody applies it. */
const policyApplied: Probe = async (tests, view) => {
  if (evidenceLines(tests, /^\/etc\/crypto-policies\//, view).length === 0) return undefined;
  const answer = await view.ask('update-crypto-policies --is-applied');
  const gap = { text: `update-crypto-policies says "${answer}"`, cure: [scriptStep('update-crypto-policies')] };
  return { asked: 'update-crypto-policies', gaps: answer.includes('policy is applied') ? [] : [gap] };
};

export const crypto: Subsystem = {
  name: 'crypto',
  owns: /^file:\/etc\/crypto-policies\//,
  tools: [
    {
      programs: 'update-crypto-policies',
      others: 'fips-mode-setup',
      changes: /^file:\/etc\/crypto-policies\//,
      reads: /^--(?:show|check|is-\w+)$/,
    },
  ],
  affects: 'Clients and peers that know only older ciphers',
  stages: { access: /crypto-policies/ },
  generated: [
    [
      /^\/(etc\/crypto-policies\/(back-ends|state)|usr\/share\/crypto-policies)\//,
      'the crypto policy generates it. Write a module under /etc/crypto-policies/policies/modules, then run `update-crypto-policies --set`.',
    ],
  ],
  validators: [validator('update-crypto-policies --is-applied', /^\/etc\/crypto-policies\//, { afterwards: true })],
  probes: [policyApplied],
  prerequisites: [modulesNamed],
  guards: [policyServes],
  remedies: [sshModule],
};
