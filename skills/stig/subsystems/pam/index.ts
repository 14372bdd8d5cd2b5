import { keyword } from '../lines.js';
import { type Subsystem, validator } from '../subsystem.js';
import { inAuthselect } from './authselect.js';
import { removePam, setPam } from './edit.js';
import { unsafeStacks } from './flow.js';
import { authentication } from './guard.js';
import { PROFILES, asProfile } from './managed.js';
import { linesRun, moduleInstalled, settingsRead } from './probes.js';
import { smartcardSettings } from './smartcard.js';
import { emptyPassword, lockOut, passwordQuality } from './trials.js';
import { STACKS, pamKey, parsePam } from './stack.js';

export const pam: Subsystem = {
  name: 'pam',
  owns: /^file:(?:\/etc\/(?:pam|security\/|nsswitch|authselect|sssd)|.*\/security\/pam_)/,
  tools: [
    {
      programs: 'authselect pam-auth-update',
      changes: /^file:\/(?:etc\/(?:pam\.d\/|authselect|nsswitch|dconf\/db\/distro)|var\/lib\/(?:pam|authselect))/,
      reads: /^(?:check|current|list\S*)\b/,
    },
  ],
  refusals: [[/account temporarily locked/, /faillock/], [/PAM (?:unable|adding faulty|bad jump)|Module is unknown/]],
  affects: 'Everyone who logs in, uses sudo or changes a password',
  // Not authselect's backups, of which each fix makes several.
  keeps: [PROFILES, '/var/lib/pam', '/var/lib/authselect/[!b]*'],
  stages: { access: /\/etc\/pam|faillock|pwquality/ },
  formats: [
    {
      files: STACKS,
      key: pamKey,
      set: setPam,
      remove: removePam,
      malformed: (line) =>
        parsePam(line) || line.startsWith('@include')
          ? undefined
          : `"${line}" is no PAM line, which has a type, a control and a module.`,
      unsafe: unsafeStacks,
      around: ['/etc/pam.d/*', '/var/lib/pam/*', `${PROFILES}/*`],
      throughTool: (...edit) => inAuthselect(...edit) ?? asProfile(...edit),
    },
    { files: /\/security\/access\.(conf$|d\/)/, key: () => undefined },
    { files: /\/security\/(?!limits)/, key: keyword },
  ],
  generated: [
    [
      /^\/etc\/authselect\/(?!custom\/|user-nsswitch)/,
      'authselect generates it. Use a shell step with `authselect enable-feature`, or edit a profile under /etc/authselect/custom.',
    ],
  ],
  ownLines: [{ files: STACKS }],
  validators: [validator('authselect check', /^\/etc\/(authselect|pam\.d)\//, { afterwards: true })],
  regenerate: { when: /^file:\/etc\/authselect\/custom\//, script: 'authselect apply-changes' },
  probes: [linesRun, settingsRead, smartcardSettings],
  trials: [emptyPassword, lockOut, passwordQuality],
  guards: [authentication],
  prerequisites: [moduleInstalled],
};
