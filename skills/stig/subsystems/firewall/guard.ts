import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, NoAnswer, askParts } from '../evidence.js';
import { servicesOf } from '../services/running.js';
import { unitsOf } from '../services/units.js';
import type { Guard, Harm } from '../subsystem.js';
import { rangesIn } from './flows.js';
import { type Port, type Served, served } from './listening.js';

const OUTSIDE = script(import.meta.url, 'outside.sh');

const portHarm = (port: Pick<Port, 'name' | 'unit'>, what: string): Harm => ({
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
          // By such a port a daemon's own tools reach it.
          warning: port.isLocal && port.name.endsWith('/udp') && !port.name.startsWith('53/'),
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
    const ranged = (await servicesOf(first))
      .filter(({ unit }) => ports.some((port) => port.unit === unit && port.outside))
      .flatMap((service) =>
        rangesIn(service).map(([from, to]) => ({ name: `${from}-${to}/tcp`, unit: service.unit, outside: `*:${to}?` })),
      );
    const sockets = [...new Set([...ports, ...ranged].flatMap(({ outside }) => outside ?? []))];
    const reached = async (view: View): Promise<string[]> =>
      linesOf((await askParts(view, OUTSIDE, String(Number(forwarding)), ...sockets))('through'));
    const before = await reached(first);
    if (sockets.length > 0 && before.length === 0)
      throw new NoAnswer('no port could be reached from outside before the run');
    return async (view) => {
      const now = await reached(view);
      const lost = before.filter((one) => !now.includes(one));
      return [
        ...[...ports, ...ranged]
          .filter(({ outside = '' }) => lost.includes(outside))
          .map((port) => portHarm(port, 'cannot be reached from outside')),
        ...(lost.includes('forwarded') ? [NOT_FORWARDED] : []),
      ];
    };
  },
};
