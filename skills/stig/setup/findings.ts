/** Judges what doctor has measured. It does no I/O. */
import { size } from '../../../appliance/sdk.js';
import { linesOf } from '../host/ssh/scripts.js';

export interface Finding {
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  cure?: string;
}

const MIB = 2 ** 20;
/** The default limits keep four checkpoints. */
const KEPT_SNAPSHOTS = 4;
const CLOCK_SECONDS = 60;

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const warning = (detail: string, cure: string): Finding => ({ status: 'warning', detail, cure });
export const failed = (detail: string, cure: string): Finding => ({ status: 'failed', detail, cure });

export function judgeKeys(login: string, pins: string[], fips: { now: boolean; demanded: boolean }): Finding {
  const weak = [
    ...(login === 'ssh-ed25519' ? ['The login key is ed25519'] : []),
    ...(pins.every((pin) => pin.startsWith('ssh-ed25519 ')) ? ['The only pinned host key is ed25519'] : []),
  ];
  if (weak.length === 0 && !login)
    return ok('The key is in an agent. See yourself that it is not ed25519, which FIPS does not allow.');
  if (weak.length === 0) return ok(`The login key is ${login}, which FIPS allows.`);
  const cure =
    "Use a key from `ssh-keygen -t ecdsa -N ''`, and list the guest's ECDSA or RSA key in stig.ssh.host_keys.";
  const detail = `${weak.join('. ')}. FIPS does not allow that type`;
  if (fips.now) return failed(`${detail}, and the guest is in FIPS mode.`, cure);
  if (!fips.demanded) return ok(`${detail}, but neither the guest nor the profile asks for FIPS.`);
  return warning(`${detail}, so a fix that makes sshd follow FIPS would cut the login off, and be reverted.`, cure);
}

/** `ahead`: by how many seconds the guest's clock leads this machine's. */
export function judgeClock(ahead: number): Finding {
  const gap = Math.round(Math.abs(ahead));
  if (gap <= CLOCK_SECONDS) return ok(`The guest's clock is within ${gap + 1} s of this machine's.`);
  return failed(
    `The guest's clock is ${gap} s ${ahead > 0 ? 'ahead of' : 'behind'} this machine's. Each restore sets it to this machine's time.`,
    'Set whichever is wrong, and give both the same time source.',
  );
}

export function judgeSnapshotSpace({ free, each }: { free: number; each: number }, spare: number): Finding {
  const wanted = each * (spare + KEPT_SNAPSHOTS);
  const detail = `${size(free)} free for snapshots of up to ${size(each)} each.`;
  const cure = `Free ${size(wanted - free)} more where the domain's disk lies.`;
  if (free < each * spare) return failed(`${detail} A run makes no change without room for ${spare}.`, cure);
  return free < wanted ? warning(`${detail} A run may stop early.`, cure) : ok(detail);
}

/** `df` has a line of free KiB and folder for each. A scan keeps the content and its results in /run. */
export function judgeGuestSpace(df: string, contentBytes: number): Finding {
  const rooms = linesOf(df).map((line) => {
    const [kib = '', folder = ''] = line.split(/\s+/);
    const needed = { '/run': 4 * contentBytes, '/boot': 64 * MIB }[folder] ?? 512 * MIB;
    return { folder, free: Number(kib) * 1024, needed };
  });
  const tight = rooms.filter(({ free, needed }) => !(free >= needed));
  const detail = (some: typeof rooms): string =>
    `Free: ${some.map((one) => `${size(one.free)} in ${one.folder}`).join(', ')}.`;
  if (tight.length === 0) return ok(detail(rooms));
  const cure = `Have ${tight.map((one) => `${size(one.needed)} free in ${one.folder}`).join(', ')}.`;
  return (tight.some(({ free, needed }) => free < needed / 2) ? failed : warning)(detail(tight), cure);
}

/** `meminfo` has MemTotal and MemAvailable. The kernel and kdump keep up to 400 MiB of a 2 GiB guest out of the total. */
export function judgeMemory(meminfo: string): Finding {
  const [total = NaN, available = NaN] = linesOf(meminfo).map((line) => Number(/\d+/.exec(line)?.[0]) * 1024);
  const detail = `The guest has ${size(total)}, with ${size(available)} available.`;
  if (total >= 1600 * MIB && available >= 768 * MIB) return ok(detail);
  return warning(
    `${detail} A scan with RHEL's content takes about 530 MiB, and the kernel may end the application to find them.`,
    'Give the guest 2 GiB or more, with 768 MiB of it free.',
  );
}

export function judgeTools(packages: string[]): Finding {
  if (packages.length === 0) return ok('The guest has the programs that scans, trials and guards use.');
  return failed(
    'The guest lacks programs that scans, trials or guards use.',
    `Install ${[...new Set(packages)].join(', ')}.`,
  );
}

export function judgeStateSpace(free: number, folder: string): Finding {
  const detail = `${size(free)} free in ${folder}.`;
  if (free >= 1024 * MIB) return ok(detail);
  return (free < 128 * MIB ? failed : warning)(detail, 'Have 1 GiB free there, for the journal and the scans.');
}

export function judgeRepository(wanted: string[], missing: string[]): Finding {
  if (wanted.length === 0) return ok("The guest has every package that the profile's fixes install.");
  if (missing.length === 0) return ok(`The guest can download what the fixes install: ${wanted.join(', ')}.`);
  return (missing.length === wanted.length ? failed : warning)(
    `The guest cannot download ${missing.join(', ')}. Rules that need them will end BLOCKED_EXTERNAL.`,
    'Give the guest a repository that holds them, and refresh its package lists.',
  );
}
