import { assigned, firstWords, keyword } from '../lines.js';
import { type Subsystem, validator } from '../subsystem.js';
import { accountsInUse } from './guard.js';
import { lockForgotten, nobodyLockedOut } from './lock-outs.js';
import { newAccounts } from './newcomers.js';
import { CERTIFICATE_MAP, authoritiesExist, certificateMap, domainExists, mapUsed } from './sssd.js';
import { newAccount, newHash } from './trials.js';

const ACCOUNT_FILES =
  /^file:\/(?:etc\/(?:(?:passwd|group|g?shadow|sub[ug]id)-?$|default\/useradd|security\/opasswd)|home\/)/;

export const accounts: Subsystem = {
  name: 'accounts',
  owns: /^file:\/etc\/(?:passwd|group|g?shadow|login\.defs|default\/useradd|security\/limits)/,
  tools: [
    { programs: 'chage', changes: ACCOUNT_FILES, reads: /^(?:-l|--list)\b/ },
    { programs: 'passwd', changes: ACCOUNT_FILES, reads: /^(?:-S|--status)\b/ },
    {
      programs: 'gpasswd groupadd groupmod groupdel useradd mkhomedir_helper',
      others: 'usermod userdel chpasswd adduser deluser',
      changes: ACCOUNT_FILES,
    },
    { programs: 'newaliases postconf', others: 'postfix', changes: /^file:\/etc\/(?:aliases|postfix\/)/ },
  ],
  affects: 'People with an account: their passwords, sessions and new files',
  refusals: [
    [/too many logins/i, /maxlogins/],
    [/(?:account|password)\b.* (?:has )?expired|expired password|token is no longer valid/i],
    [/permission denied(?! (?:for|to) | \()/i, /umask/i],
  ],
  // Without its directory, every part of sssd logs failures, at whatever time it is asked. sssctl checks its configuration.
  cutOff: [/\] \[\w+\] \(0x[0-9a-f]+\): /],
  dependsOn: /^file:\/etc\/pam\.d\/.*(?:passw|system-auth)/,
  stages: { access: /\/etc\/shadow|ENCRYPT_METHOD/ },
  formats: [
    { files: /\/limits\.(conf$|d\/)/, key: (line) => firstWords(line, 3) },
    { files: /\/login\.defs$/, key: keyword },
    { files: /^\/etc\/sssd\//, key: assigned, mode: '0600' },
    { files: /\/(aliases|hosts)$/, key: assigned },
  ],
  validators: [
    validator('pwck -qr', /^\/etc\/(passwd|shadow)$/, { name: 'pwck' }),
    validator('grpck -r', /^\/etc\/(group|gshadow)$/, { name: 'grpck' }),
    validator('sssctl config-check', /^\/etc\/sssd\//),
  ],
  regenerate: { when: /^file:\/etc\/aliases$/, script: '! command -v newaliases >/dev/null || newaliases' },
  site: [
    {
      name: 'admin_email',
      meaning: "the address that receives root's mail",
      values: /root_mail_alias$/,
      format: /^[\w.+-]+@[\w.-]+$/,
      lines: [{ files: /^\/etc\/aliases$/, value: /^root\s*:\s*(\S+)$/ }],
    },
    {
      name: 'authorized_accounts',
      meaning: "the local accounts that may exist beside the system's own, with commas between them",
      values: /authorized_local_users/,
      merge: (given, usual) => `${usual}|^(${given.replaceAll('.', '[.]').replaceAll(',', '|')})$`,
      format: /^[\w.-]+(?:,[\w.-]+)*$/,
    },
    ...CERTIFICATE_MAP,
  ],
  probes: [mapUsed],
  prerequisites: [domainExists, authoritiesExist, nobodyLockedOut],
  looseEnds: [lockForgotten],
  remedies: [certificateMap],
  trials: [newAccount, newHash],
  guards: [accountsInUse, newAccounts],
};
