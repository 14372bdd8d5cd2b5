/** RHEL's /etc/grub.d/01_users names one superuser, and reads the password from a file beside the menu. */
import { sha256 } from '../../../../appliance/sdk.js';
import { quote } from '../../host/ssh/connection.js';
import { script } from '../../host/ssh/scripts.js';
import { placeholder } from '../site.js';
import type { Step } from '../steps.js';
import { type Probe, linesIn, subjectOf } from '../evidence.js';
import { squeeze } from '../lines.js';
import type { Remedy, SiteLine } from '../subsystem.js';
import { GRUB_MENU } from './menu.js';

const USERS = '/etc/grub.d/01_users';

export const REGENERATE = script(import.meta.url, 'regenerate.sh');
const SET_PASSWORD = script(import.meta.url, 'set-password.sh');

export const PASSWORD_LINE: SiteLine = {
  files: /^\/etc\/grub\.d\/|^\/boot\/.*\/user\.cfg$/,
  value: /^[^#]*(grub\.pbkdf2\.[\w.]+)/,
  secret: true,
  renew: (path, earlier) => [
    {
      step: 'shell',
      script: `set -- ${quote(path)} ${sha256(earlier)} ${placeholder('boot_password_hash')}\n${SET_PASSWORD}`,
    },
    { step: 'shell', script: REGENERATE },
  ],
};

export const SUPERUSER_LINE: SiteLine = {
  files: /^\/etc\/grub\.d\/01_users$/,
  value: /^(?:set superusers="|password_pbkdf2 )(\w+)/,
};

export const superuser: Remedy = (tests, files) => {
  const subject = subjectOf(tests);
  if (files.text(USERS) === undefined) return [];
  const path = /\/boot\/[\w/]+\/user\.cfg/.exec(subject)?.[0];
  if (path) return [{ step: 'set_line', path, line: `GRUB2_PASSWORD=${placeholder('boot_password_hash')}` }];
  if (!subject.includes('superusers')) return [];
  return linesIn(files, /^\/etc\/grub\.d\/01_users$/).flatMap(({ line }): Step[] => {
    const named = line.replace(/^(set superusers="|password_pbkdf2 )\w+/, `$1${placeholder('boot_superuser')}`);
    return named === line ? [] : [{ step: 'set_line', path: USERS, replace: squeeze(line), line: named }];
  });
};

/** A superuser with no password of that name locks the menu for good, and user.cfg counts only if the menu reads it. */
export const passwordUsed: Probe = (tests, view) => {
  const subject = subjectOf(tests);
  if (!/superusers|user\.cfg/.test(subject)) return Promise.resolve(undefined);
  const menu = linesIn(view.files, GRUB_MENU).map(({ line }) => line);
  const names = menu.flatMap((line) => /^set superusers="?([\w ,]+)/.exec(line)?.[1]?.split(/[ ,]+/) ?? []);
  const protects = names.some((name) =>
    menu.some((line) => line.split(/\s+/, 2).join(' ') === `password_pbkdf2 ${name}`),
  );
  const gaps = protects ? [] : [{ text: "GRUB's menu has no superuser with a password" }];
  return Promise.resolve({ asked: "GRUB's menu", gaps });
};
