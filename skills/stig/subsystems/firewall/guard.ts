import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import { unitsOf } from '../services/units.js';
import type { Guard, Harm } from '../subsystem.js';

const LISTENING = script(import.meta.url, 'listening.sh');
const OUTSIDE = script(import.meta.url, 'outside.sh');
/** From here on, a UDP socket is a client's. */
const EPHEMERAL = 32_768;

interface Served {
  /** `name` is as "443/tcp". `outside` is where another host reaches it over IPv4, with `*` for any address. `control` is UDP on the loopback alone, by which a daemon's own tools reach it. */
  ports: { name: string; unit: string; outside?: string; control: boolean }[];
  forwarding: boolean;
}

async function served(view: View): Promise<Served> {
  const part = await askParts(view, LISTENING);
  const ports = linesOf(part('sockets')).flatMap((row) => {
    const [, protocol, address = '', port, unit = ''] = /^(\w+) (\S+?)(?:%\S+)?:(\d+) (.*)/.exec(row) ?? [];
    if (!port || (protocol === 'udp' && Number(port) >= EPHEMERAL)) return [];
    const host = /^(?:\*|0\.0\.0\.0|\[::\])$/.test(address) ? '*' : /^(?!127\.)[\d.]+$/.exec(address)?.[0];
    const control = protocol === 'udp' && /^(?:127\.|\[::1\])/.test(address);
    return {
      name: `${port}/${protocol}`,
      unit,
      control,
      outside: protocol === 'tcp' && host ? `${host}:${port}` : undefined,
    };
  });
  return { ports, forwarding: part('forwarding') === '1' };
}

const portHarm = (port: Served['ports'][number], what: string): Harm => ({
  text: `Port ${port.name} of ${port.unit} ${what}.`,
  choices: `Stop serving port ${port.name}, or waive the rule.`,
});
const NOT_FORWARDED: Harm = {
  text: 'The guest no longer forwards traffic.',
  choices: 'Waive the rule if the guest is a router for containers or a VPN. Otherwise turn forwarding off.',
};

/** A service that is not enabled does not outlast a reboot, of which the guard of services warns. */
async function lasting(view: View): Promise<Served> {
  const { ports, forwarding } = await served(view);
  const passing = (await unitsOf(view)).filter(({ UnitFileState }) => /^(?:disabled|transient)$/.test(UnitFileState));
  const lasts = (unit: string): boolean =>
    unit === 'init.scope' || (unit.endsWith('.service') && !passing.some(({ Id }) => Id === unit));
  return { ports: ports.filter(({ unit }) => lasts(unit)), forwarding };
}

export const portsListening: Guard = {
  name: 'ports',
  when: /^(?:unit|package|sysctl):|^file:\/etc\/(?:ssh\/|chrony|rsyslog)/,
  async learn(first) {
    const before = await lasting(first);
    return async (view) => {
      const now = await served(view);
      const closed = before.ports.filter(({ name }) => !now.ports.some((port) => port.name === name));
      return [
        ...closed.map((port) => ({
          ...portHarm(port, 'is no longer served'),
          warning: port.control && !port.name.startsWith('53/'),
        })),
        ...(before.forwarding && !now.forwarding ? [NOT_FORWARDED] : []),
      ];
    };
  },
};

export const portsReachable: Guard = {
  name: 'firewall',
  when: /^kernel:firewall$|^sysctl:net\.|^file:\/etc\/(?:ufw|firewalld|nftables)/,
  async learn(first) {
    const { ports, forwarding } = await lasting(first);
    const sockets = [...new Set(ports.flatMap(({ outside }) => outside ?? []))];
    const reached = async (view: View): Promise<string[]> =>
      linesOf((await askParts(view, OUTSIDE, String(Number(forwarding)), ...sockets))('through'));
    const before = await reached(first);
    return async (view) => {
      const now = await reached(view);
      const lost = before.filter((one) => !now.includes(one));
      return [
        ...ports
          .filter(({ outside = '' }) => lost.includes(outside))
          .map((port) => portHarm(port, 'cannot be reached from outside')),
        ...(lost.includes('forwarded') ? [NOT_FORWARDED] : []),
      ];
    };
  },
};
