/** What the real server's peers do, as seen since it was first asked. watch.pl says what is read. */
import { asset } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import { words } from '../lines.js';

const WATCH = script(import.meta.url, 'watch.sh');
const WATCHER = asset(import.meta.url, 'watch.pl');

/** What the other end of an SSH connection can use. */
export interface Offer {
  role: 'client' | 'server';
  address: string;
  kexalgorithms: string[];
  hostkeyalgorithms: string[];
  ciphers: string[];
  macs: string[];
}

export interface Traffic {
  offers: Offer[];
  answered: { port: number; address: string }[];
  protocols: { protocol: string; address: string }[];
}

/** It waits up to `seconds` for an SSH client from each of the `awaited` addresses. */
export async function trafficOf({ server }: View, seconds = 0, awaited: string[] = []): Promise<Traffic> {
  const rows = linesOf((await askParts(server, WATCH, WATCHER, String(seconds), ...awaited))('seen')).map(words);
  const all = (kind: string): string[][] => rows.filter(([first]) => first === kind).map((row) => row.slice(1));
  return {
    offers: (['client', 'server'] as const).flatMap((role) =>
      all(role).map(([address = '', ...lists]) => {
        const [kexalgorithms = [], hostkeyalgorithms = [], ciphers = [], macs = []] = lists.map((one) =>
          one.split(','),
        );
        return { role, address, kexalgorithms, hostkeyalgorithms, ciphers, macs };
      }),
    ),
    answered: all('answered').map(([port, address = '']) => ({ port: Number(port), address })),
    protocols: all('protocol').map(([protocol = '', address = '']) => ({ protocol, address })),
  };
}
