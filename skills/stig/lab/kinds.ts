export interface Kind {
  /** Its folder under images/. */
  image: string;
  /** A file of scap/manifest.json. */
  content: string;
  mebibytes: number;
  /** The Debian release that it is made of. */
  suite: string;
  uefi?: boolean;
  /** Its root is in LUKS, and the sudo password opens it. */
  locked?: boolean;
  /** Fits what the check or the fix of a rule names, where the guest has only a stand-in for that. */
  standIns?: RegExp;
}

const plain: Kind = { image: 'plain', content: 'ssg-ubuntu2204-ds.xml', mebibytes: 1536, suite: 'bookworm' };
const rhelShaped: Kind = {
  image: 'rhel-shaped',
  content: 'ssg-rhel9-ds.xml',
  mebibytes: 2048,
  suite: 'trixie',
  uefi: true,
  standIns: /grubby|\/boot\/(?:grub2|loader)|crypto-policies|subscription-manager|redhat-release/,
};

export const KINDS: Record<string, Kind> = {
  plain,
  'lived-in': plain,
  'rhel-shaped': rhelShaped,
  'rhel-luks': { ...rhelShaped, locked: true },
};

/** `--kind container` is short for the plain kind with `--container`. */
export const CONTAINER = 'container';

/** The kind of a guest that is made from the user's own image. */
export const OWN_IMAGE = 'image';
