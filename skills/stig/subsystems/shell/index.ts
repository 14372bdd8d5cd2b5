import { script } from '../../host/ssh/scripts.js';
import { type Subsystem, validator } from '../subsystem.js';
import { brokenScript, removeStatement, setEvery, setStatement, shellKey } from './edit.js';
import { SCRIPTS, SHEBANG } from './scripts.js';
import { shellsCanTimeOut } from './other-shells.js';
import { defaultsRead } from './probe.js';
import { loginTimeout, loginUmask } from './trials.js';

export const shell: Subsystem = {
  name: 'shell',
  owns: /^file:\/etc\/(?:profile|(?:bash\.)?bashrc)/,
  affects: 'People at a shell, from their next login',
  dependsOn: /^file:\/etc\/(?:login\.defs|skel\/|pam\.d\/)/,
  keeps: ['/root/.*rc', '/root/.*profile', '/home/*/.*rc', '/home/*/.*profile'],
  formats: [
    {
      files: SCRIPTS,
      opening: SHEBANG,
      key: shellKey,
      end: /^exit\b/,
      set: setStatement,
      remove: removeStatement,
      unsafe: brokenScript,
    },
    { files: /\.csh$|[/.]cshrc$/, key: shellKey, set: setEvery },
  ],
  validators: [
    validator('bash -n', new RegExp(`^/(?:etc|root|home)/.*(?:${SCRIPTS.source})`), {
      command: script(import.meta.url, 'parse.sh'),
      // A script may lie among another format's files, and review then does not read it as shell.
      opening: SHEBANG,
    }),
  ],
  probes: [defaultsRead],
  refusals: [[/permission denied(?! (?:for|to) | \()/i, /umask/i], [/readonly variable/]],
  prerequisites: [shellsCanTimeOut],
  trials: [loginUmask, loginTimeout],
};
