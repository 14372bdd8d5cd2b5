import { type Subject, Refusal } from '../../../appliance/sdk.js';
import type { StigConfig } from '../config.js';
import type { Content } from '../scap/content/types.js';
import { systemOf } from '../host/platform/systems.js';
import type { Abilities } from '../scap/scan/abilities.js';
import { type About, identify, requireSameMachine } from '../host/platform/identify.js';
import type { Guest, Machine } from '../host/ssh/types.js';

interface Parts {
  guest: Guest;
  machine?: Machine;
  content: Content;
  config: StigConfig;
  abilities: Abilities;
}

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
