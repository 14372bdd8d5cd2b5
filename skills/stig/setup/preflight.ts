import { type Subject, Refusal } from '../../../appliance/sdk.js';
import type { StigConfig } from '../config.js';
import type { Content } from '../scap/content/types.js';
import { systemOf } from '../host/platform/systems.js';
import type { Abilities } from '../scap/scan/abilities.js';
import { script, sectionsOf } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';

const IDENTIFY = script(import.meta.url, '../host/platform/identify.sh');

interface Parts {
  guest: Guest;
  machine?: Machine;
  content: Content;
  config: StigConfig;
  abilities: Abilities;
}

/** Firmware of different ages disagrees on the byte order of a UUID's first three fields. */
function swapped(uuid: string): string {
  const reversed = (field: string): string => Buffer.from(field, 'hex').reverse().toString('hex');
  return uuid
    .split('-')
    .map((field, at) => (at < 3 ? reversed(field) : field))
    .join('-');
}

export function requireSameMachine(
  guestUuid: string,
  domainUuid: string,
  { ssh, vm }: Pick<StigConfig, 'ssh' | 'vm'>,
): void {
  if ([domainUuid, swapped(domainUuid)].includes(guestUuid.toLowerCase())) return;
  throw new Refusal(
    `The domain ${vm?.domain} (${domainUuid}) is not the host at ${ssh.host}:${ssh.port}, whose firmware says ${guestUuid || 'no UUID'}. A revert would restore the wrong machine.`,
    'Set stig.vm.domain to the domain behind that address; `virsh domname UUID` names it.',
  );
}

/** A part of what identify.sh prints, by its name. */
export type About = (name: string) => string;

export function requireScanner(about: About, content: Pick<Content, 'scapVersion'>): void {
  if (about('scanner') === '') {
    const name = systemOf(about('release'))?.scanner ?? 'openscap-scanner';
    throw new Refusal('The guest has no working oscap.', `Install the package ${name} on it.`);
  }
  const supported = /SCAP Version: ([\d.]+)/.exec(about('scanner'))?.[1];
  // SCAP 1.4 adds kinds of test, which are reported as not checked. Its data stream is read as that of 1.3 is.
  const needed = content.scapVersion === '1.4' ? 1.3 : Number(content.scapVersion);
  if (supported && needed > Number(supported)) {
    throw new Refusal(
      `The content is SCAP ${content.scapVersion}, and the guest's scanner is too old for it: it reads up to SCAP ${supported}.`,
      `Use the SCAP ${supported} edition of the benchmark, or update OpenSCAP on the guest.`,
    );
  }
}

export async function identify(guest: Guest, signal: AbortSignal): Promise<About> {
  const about = sectionsOf((await guest.run({ script: IDENTIFY, seconds: 120 }, signal)).stdout);
  return (name) => about.get(name) ?? '';
}

/** Refuses a target that cannot be graded, or, with `writes`, one that could not be put back. */
export async function preflight(
  { guest, machine, content, config, abilities }: Parts,
  writes: boolean,
  signal: AbortSignal,
): Promise<Subject> {
  if (writes) await machine?.requireSnapshots(signal);
  const part = await identify(guest, signal);
  if (writes && machine) requireSameMachine(part('uuid'), (await machine.facts(signal)).uuid, config);
  requireScanner(part, content);
  abilities.learn(part('probes'));
  const { benchmark, profile, digest } = content;
  const [id = '', version = ''] = part('release').split(' ');
  return {
    label: config.vm?.domain ?? config.ssh.host,
    system: { id, version },
    environment: `${part('release')} / ${benchmark.id} ${benchmark.version}`,
    facts: {
      host: part('host'),
      address: config.ssh.host,
      system: part('system'),
      'package manager': part('packager'),
      scanner: part('scanner').split('\n')[0] ?? '',
      benchmark: `${benchmark.title}, version ${benchmark.version}`,
      profile: profile.id,
      'content SHA-256': digest,
    },
  };
}
