import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';

const LISTENING = script(import.meta.url, 'listening.sh');
/** From here on, a UDP socket is a client's. */
const EPHEMERAL = 32_768;

export interface Port {
  /** Such as "443/tcp". */
  name: string;
  unit: string;
  /** It listens on the loopback alone. */
  isLocal: boolean;
  /** Where another host reaches it by TCP over IPv4, with `*` for any address. */
  outside?: string;
}

export interface Served {
  ports: Port[];
  forwarding: boolean;
}

export async function served(view: Pick<View, 'ask'>): Promise<Served> {
  const part = await askParts(view, LISTENING);
  const ports = linesOf(part('sockets')).flatMap((row) => {
    const [, protocol, address = '', port, unit = ''] = /^(\w+) (\S+?)(?:%\S+)?:(\d+) (.*)/.exec(row) ?? [];
    if (!port || (protocol === 'udp' && Number(port) >= EPHEMERAL)) return [];
    const host = /^(?:\*|0\.0\.0\.0|\[::\])$/.test(address) ? '*' : /^(?!127\.)[\d.]+$/.exec(address)?.[0];
    return {
      name: `${port}/${protocol}`,
      unit,
      isLocal: /^(?:127\.|\[::1\])/.test(address),
      outside: protocol === 'tcp' && host ? `${host}:${port}` : undefined,
    };
  });
  return { ports, forwarding: part('forwarding') === '1' };
}
