/** A policy is a name and its modules, as in FIPS:AD-SUPPORT. `--set` replaces them all, and a site has each for a reason. */
import { type Files, linesIn } from '../evidence.js';
import { type Guard, type Harm, type Prerequisite, waitFor } from '../subsystem.js';

/** Of the types that a policy may permit, Active Directory has only these. */
const AD_TYPES = /\baes\d+-cts-hmac-sha1-96\b/;
const CHOICES =
  'Set the policy yourself, with the modules that the site needs, and record a waiver where the rule forbids one.';

export function policyOf(files: Files): { name: string; modules: string[] } {
  const [name = '', ...modules] = (linesIn(files, /^\/etc\/crypto-policies\/config$/)[0]?.line ?? '').split(':');
  return { name, modules };
}

/** The back ends are links to a shipped policy, and files that the tool writes once the policy has a module. */
export const writtenFromModules = (path: string, files: Files): boolean =>
  path.startsWith('/etc/crypto-policies/back-ends/') && policyOf(files).modules.length > 0;

const sitesModules = (files: Files): string[] =>
  policyOf(files).modules.filter((name) => !name.startsWith('STIGWRIGHT-'));

export const modulesNamed: Prerequisite = ({ fix }, { files }) => {
  const replaces = /update-crypto-policies\s+--set\b/.test(fix) && !fix.includes('--show');
  const lost = replaces ? sitesModules(files).filter((name) => !fix.includes(`:${name}`)) : [];
  const reason = `Its fix sets the crypto policy anew, which would drop the module ${lost.join(' and ')}.`;
  return Promise.resolve(lost.length > 0 ? waitFor('crypto-modules', reason, CHOICES) : undefined);
};

function reachesActiveDirectory(files: Files): boolean | undefined {
  const joined = linesIn(files, /^\/etc\/(?:sssd\/.*\.conf|samba\/smb\.conf)$/).some(({ line }) =>
    /^(?:(?:id|auth)_provider\s*=\s*ad|security\s*=\s*ads)$/i.test(line),
  );
  return joined ? AD_TYPES.test(files.text('/etc/crypto-policies/back-ends/krb5.config') ?? '') : undefined;
}

export const policyServes: Guard = {
  name: 'crypto policy',
  when: /^file:\/etc\/crypto-policies\//,
  learn({ files: first }) {
    const [modules, reached] = [sitesModules(first), reachesActiveDirectory(first)];
    return Promise.resolve(({ files }) => {
      const texts = modules
        .filter((name) => !policyOf(files).modules.includes(name))
        .map((name) => `The crypto policy has lost its module ${name}.`);
      if (reached && reachesActiveDirectory(files) === false)
        texts.push('Kerberos no longer permits a type of key that Active Directory has, so its users cannot log in.');
      return Promise.resolve(texts.map((text): Harm => ({ text, choices: CHOICES })));
    });
  },
};
