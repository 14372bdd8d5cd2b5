import { subjectOf } from '../evidence.js';
import { assigned } from '../lines.js';
import { type Subsystem, validator } from '../subsystem.js';
import { bootsAlone } from './alone.js';
import { ENTRIES, argumentsKept } from './entries.js';
import { GRUB_MENU, lostArguments } from './menu.js';
import { bootArguments } from './probe.js';
import { PASSWORD_LINE, REGENERATE, SUPERUSER_LINE, passwordUsed, superuser } from './users.js';

export const boot: Subsystem = {
  name: 'boot',
  owns: /^file:\/(?:etc\/(?:default\/grub|grub\.d\/)|boot\/)/,
  tools: [
    {
      programs: 'grubby update-grub',
      others: 'grub-mkconfig grub2-mkconfig grub-editenv grub2-editenv dracut update-initramfs fips-mode-setup',
      changes: /^file:\/(?:boot\/|etc\/(?:default\/grub|kernel\/|dracut|system-fips))/,
      reads: /^--(?:info|default-kernel)\S*(?: \S+)?$/,
    },
  ],
  facilities: [
    {
      key: 'boot-loader',
      what: 'a boot loader',
      absent: 'systemd-detect-virt -qc',
      neededBy: (tests) => /grub|\/boot\/loader|fips_enabled/i.test(subjectOf(tests)),
    },
  ],
  affects: 'Whoever uses the console at boot',
  keeps: ['/boot/grub*', '/boot/loader', '/boot/efi', '/usr/lib/bootc/kargs.d'],
  stages: { access: /grub/i },
  formats: [
    { files: /^\/etc\/default\/grub/, key: assigned, unsafe: lostArguments },
    {
      files: /\/grub\.d\/|\/grub\.cfg$/,
      key: (line) => assigned(line) ?? /^\s*(password\w*\s+\S+)\s/.exec(line)?.[1],
      end: /^exit\b/,
    },
    { files: /^\/boot\//, key: assigned, mode: '0600' },
  ],
  generated: [
    [GRUB_MENU, 'it is generated. Edit /etc/default/grub or /etc/grub.d/40_custom instead.'],
    [new RegExp(`${ENTRIES.source}|/grubenv$`), 'grubby keeps it. Use a shell step with `grubby --update-kernel=ALL`.'],
  ],
  ownLines: [{ files: /grub/, line: /^\s*GRUB_CMDLINE/i }],
  validators: ['grub', 'grub2'].map((grub) =>
    validator(`${grub}-script-check`, new RegExp(`^/boot/${grub}/grub\\.cfg$`), {
      command: `[[ ! -e /boot/${grub}/grub.cfg ]] || ${grub}-script-check /boot/${grub}/grub.cfg`,
    }),
  ),
  regenerate: { when: /^file:\/etc\/(default\/grub|grub\.d\/)/, script: REGENERATE },
  site: [
    {
      name: 'boot_password_hash',
      meaning: "the boot loader's password, as printed by grub-mkpasswd-pbkdf2",
      text: /mkpasswd-pbkdf2|grub2?-setpassword/i,
      format: /^grub\.pbkdf2\.\w+\.\d+\.[0-9A-Fa-f]+\.[0-9A-Fa-f]+$/,
      lines: [PASSWORD_LINE],
    },
    {
      name: 'boot_superuser',
      meaning: "a name for the boot loader's superuser, which no account has",
      text: /^[^.]*\b(?:superusers?|admin) ?(?:user)?name\b/i,
      format: /^(?!(?:root|admin|administrator)$)[a-z_]+$/i,
      lines: [SUPERUSER_LINE],
    },
  ],
  probes: [bootArguments, passwordUsed],
  guards: [argumentsKept, bootsAlone],
  remedies: [superuser],
};
