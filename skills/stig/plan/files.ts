/** Reads the guest's files in one round trip, since every process start is dear on an emulated processor. */
import { asset } from '../../../appliance/assets.js';
import { Outage } from '../../../appliance/errors.js';
import type { Guest } from '../target/target.js';

export interface GuestFile {
  path: string;
  /** Where symbolic links lead. */
  real: string;
  /** `other`: a folder, a device, a binary or a file of over a mebibyte. */
  kind: 'text' | 'absent' | 'other';
  bytes: Buffer;
}

export function guestScript(name: string): string {
  return asset(import.meta.url, `guest/${name}.sh`);
}

/** A path with `*` in it stands for the files that match. Files beyond 16 MiB in all are left out. */
export async function readFiles(guest: Guest, paths: string[], signal: AbortSignal): Promise<GuestFile[]> {
  if (paths.length === 0) return [];
  const command = { script: guestScript('read'), args: paths, seconds: 120, maxBytes: 16 << 20 };
  const { code, stdout, stderr, truncated, stopped } = await guest.run(command, signal);
  if (!truncated && (code !== 0 || stopped)) {
    throw new Outage('ssh', `Could not read ${paths[0]} on the guest: ${stopped ?? stderr.toString().slice(0, 300)}`);
  }
  const fields = stdout.toString('latin1').split('\0');
  const field = (index: number): Buffer => Buffer.from(fields[index] ?? '', 'latin1');
  return Array.from({ length: Math.floor((fields.length - 1) / 4) }, (_, n) => ({
    path: field(4 * n).toString(),
    real: field(4 * n + 1).toString(),
    kind: field(4 * n + 2).toString() as GuestFile['kind'],
    bytes: field(4 * n + 3),
  }));
}

export const GRUB_MENU = /^\/boot\/.*\/grub\.cfg$/;

const GENERATED: [RegExp, string][] = [
  [
    /^\/etc\/authselect\/(?!custom\/)/,
    'authselect generates it. Use a shell step with `authselect enable-feature`, or edit a profile under /etc/authselect/custom.',
  ],
  [
    /^\/(etc\/crypto-policies\/(back-ends|state)|usr\/share\/crypto-policies)\//,
    'the crypto policy generates it. Write a module under /etc/crypto-policies/policies/modules, then run `update-crypto-policies --set`.',
  ],
  [/^\/etc\/fapolicyd\/compiled\.rules$/, 'it is generated. Edit a file in /etc/fapolicyd/rules.d instead.'],
  [/^(\/usr)?\/lib\//, 'the next update of its package would undo the edit. Override it under /etc.'],
  [GRUB_MENU, 'it is generated. Edit /etc/default/grub or /etc/grub.d/40_custom instead.'],
];

/** Why an edit to this file would not last, and what to do instead. */
export function whyGenerated({ path, real }: Pick<GuestFile, 'path' | 'real'>): string | undefined {
  const advice = GENERATED.find(([pattern]) => pattern.test(path) || pattern.test(real))?.[1];
  return advice && `${path} must not be edited: ${advice}`;
}
