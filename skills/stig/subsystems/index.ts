/** The list of subsystems, and what the rest of the skill asks of them together. */
import { accounts } from './accounts/index.js';
import { apparmor } from './apparmor/index.js';
import { audit } from './audit/index.js';
import { boot } from './boot/index.js';
import { cron } from './cron/index.js';
import { crypto } from './crypto/index.js';
import { desktop } from './desktop/index.js';
import { fapolicyd } from './fapolicyd/index.js';
import { files } from './files/index.js';
import { firewall } from './firewall/index.js';
import { integrity } from './integrity/index.js';
import { logging } from './logging/index.js';
import { modules } from './modules/index.js';
import { mounts } from './mounts/index.js';
import { network } from './network/index.js';
import { packages } from './packages/index.js';
import { pam } from './pam/index.js';
import { selinux } from './selinux/index.js';
import { services } from './services/index.js';
import { shell } from './shell/index.js';
import { sshd } from './sshd/index.js';
import type { Format, Subsystem, Tool } from './subsystem.js';
import { sudo } from './sudo/index.js';
import { sysctl } from './sysctl/index.js';
import { time } from './time/index.js';
import { usbguard } from './usbguard/index.js';

/** Where two have a format for one file, the earlier one edits it. */
export const SUBSYSTEMS: Subsystem[] = [
  sshd,
  pam,
  sudo,
  audit,
  logging,
  time,
  cron,
  boot,
  shell,
  accounts,
  sysctl,
  modules,
  mounts,
  network,
  firewall,
  crypto,
  desktop,
  integrity,
  selinux,
  apparmor,
  fapolicyd,
  usbguard,
  packages,
  services,
  files,
];

type Listed = { [Key in keyof Subsystem]-?: NonNullable<Subsystem[Key]> extends (infer One)[] ? One : never };

/** One kind of member, from every subsystem. */
export function everyOf<Key extends keyof Listed>(member: Key): Listed[Key][] {
  return SUBSYSTEMS.flatMap((subsystem) => (subsystem[member] ?? []) as Listed[Key][]);
}

const FORMATS = everyOf('formats');

/** By the file's name, or failing that by how its `text` begins. */
export function formatOf(path: string, text = ''): Format | undefined {
  return FORMATS.find(({ files }) => files.test(path)) ?? FORMATS.find(({ opening }) => opening?.test(text));
}

/** The scripts that these changed resources set off. */
export function triggered(kind: 'activate' | 'regenerate', resources: string[]): { name: string; script: string }[] {
  return SUBSYSTEMS.flatMap(({ name, [kind]: trigger }) =>
    trigger && resources.some((resource) => trigger.when.test(resource)) ? { name, script: trigger.script } : [],
  );
}

/** The tools that this program, unit or package is, or sets off. */
export function toolsNamed(name: string): Tool[] {
  return everyOf('tools').filter(({ programs, others }) => [programs, others].join(' ').split(' ').includes(name));
}

/** Why an edit to this file would not last, and what to do instead. `real` is where its links lead. */
export function whyGenerated({ path, real }: { path: string; real: string }): string | undefined {
  const advice = everyOf('generated').find(([files]) => files.test(path) || files.test(real))?.[1];
  return advice && `${path} must not be edited: ${advice}`;
}

/** As `whyGenerated`, for a plan, whose edits of a line may yet be made through the tool. */
export function whyUnplannable(file: { path: string; real: string }): string | undefined {
  return formatOf(file.path)?.throughTool ? undefined : whyGenerated(file);
}

export function beforeEnabling(unit: string): string | undefined {
  const name = unit.replace(/\.service$/, '');
  return new Map(SUBSYSTEMS.flatMap((subsystem) => Object.entries(subsystem.beforeEnabling ?? {}))).get(name);
}
