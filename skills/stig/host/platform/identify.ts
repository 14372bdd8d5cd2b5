/** Asks a host what it is. */
import { Refusal } from '../../../../appliance/sdk.js';
import type { StigConfig } from '../../config.js';
import { script, sectionsOf } from '../ssh/scripts.js';
import type { Guest } from '../ssh/types.js';

const IDENTIFY = script(import.meta.url, 'identify.sh');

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

export async function identify(guest: Guest, signal: AbortSignal): Promise<About> {
  const about = sectionsOf((await guest.run({ script: IDENTIFY, seconds: 120 }, signal)).stdout);
  return (name) => about.get(name) ?? '';
}
