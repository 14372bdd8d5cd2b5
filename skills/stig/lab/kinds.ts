export interface Kind {
  /** Its folder under images/. */
  image: string;
  /** A file of scap/manifest.json. */
  content: string;
  mebibytes: number;
  /** Fits what the check or the fix of a rule names, where the guest has only a stand-in for that. */
  standIns?: RegExp;
}

const plain: Kind = { image: 'plain', content: 'ssg-ubuntu2204-ds.xml', mebibytes: 1536 };

export const KINDS: Record<string, Kind> = {
  plain,
  'lived-in': plain,
  'rhel-shaped': {
    image: 'rhel-shaped',
    content: 'ssg-rhel9-ds.xml',
    mebibytes: 2048,
    standIns: /grubby|\/boot\/(?:grub2|loader)|crypto-policies|subscription-manager|redhat-release|\/etc\/selinux/,
  },
};

/** `--kind container` is short for the plain kind with `--container`. */
export const CONTAINER = 'container';

/** The kind of a guest that is made from the user's own image. */
export const OWN_IMAGE = 'image';
