/** What a firewall that opens the listening ports would still refuse, though it works today. */
import { someOf } from '../../../../appliance/sdk.js';
import { UNIT_TYPES } from '../../scap/oval/influence.js';
import type { TestView } from '../../scap/oval/types.js';
import { type View, namesTested, scriptStep, wantedText } from '../evidence.js';
import { trafficOf } from '../network/traffic.js';
import { type Service, servicesOf } from '../services/running.js';
import { type Precaution, type Prerequisite, waitFor } from '../subsystem.js';
import { served } from './listening.js';
import { wantsSwitchOn } from './switch.js';

/** By their usual ports, the protocols that agree on a further port for each transfer or call. */
const NEGOTIATING: Record<string, string> = {
  '21/tcp': 'FTP',
  '990/tcp': 'FTPS',
  '1720/tcp': 'H.323',
  '5060/udp': 'SIP',
  '6566/tcp': 'SANE',
  '10080/tcp': 'Amanda',
};
const PROTOCOLS: Record<string, string> = {
  4: 'IP in IP',
  47: 'GRE',
  50: 'IPsec',
  51: 'IPsec',
  89: 'OSPF',
  112: 'VRRP',
  132: 'SCTP',
};

type Range = [from: number, to: number];

function firewallEnabledBy(tests: TestView[]): string | undefined {
  if (wantsSwitchOn(tests)) return 'ufw';
  if (/^(?:inactive|masked|disabled)\b/m.test(wantedText(tests))) return undefined;
  return /ufw|firewalld/.exec(namesTested(tests, UNIT_TYPES, 'unit').join())?.[0];
}

/** From one setting with two numbers, or from two whose names differ only in a word such as "min" and "max". */
export function rangesIn({ portSettings }: Pick<Service, 'portSettings'>): Range[] {
  const settings = portSettings.map((line) => {
    const [, name = '', rest = ''] = /^([\w.-]+)(.*)/.exec(line.toLowerCase()) ?? [];
    return { name, numbers: (rest.match(/\d+/g) ?? []).map(Number) };
  });
  const ranges = settings.flatMap(({ name, numbers: [from = 0, to] }): Range[] => {
    if (to !== undefined) return /range|ports/.test(name) ? [[from, to]] : [];
    const stem = name.replace(/min|first|start|low|from/, '');
    const end = settings.find((one) => one.name !== name && one.name.replace(/max|last|end|high|to/, '') === stem);
    return stem !== name && end ? [[from, end.numbers[0] ?? 0]] : [];
  });
  // A range as wide as all the high ports is no choice of the site's, and would leave little of a firewall.
  return ranges.filter(([from, to]) => from >= 1024 && from <= to && to < 65_536 && to - from <= 20_000);
}

async function flowsOf(view: View): Promise<{ ranges: Range[]; unmet: string[] }> {
  const ports = (await served(view.server)).ports.filter(({ isLocal }) => !isLocal);
  const services = (await servicesOf(view)).filter(({ unit }) => ports.some((port) => port.unit === unit));
  const ranges = services.flatMap(rangesIn);
  // A clone has booted since, so a port that a service takes at random differs there.
  const listening = (await served(view)).ports;
  const { answered, protocols } = await trafficOf(view);
  const isFixed = (port: number): boolean =>
    ranges.some(([from, to]) => from <= port && port <= to) || listening.some(({ name }) => name === `${port}/tcp`);
  const isRanged = (unit: string): boolean => services.some((one) => one.unit === unit && rangesIn(one).length > 0);
  const unmet = [
    ...ports.flatMap(({ name, unit }) =>
      NEGOTIATING[name] && !isRanged(unit)
        ? `${unit} serves ${NEGOTIATING[name]}, which opens further ports as it goes, and its configuration sets no range for them`
        : [],
    ),
    ...answered.flatMap(({ port, address }) =>
      isFixed(port) ? [] : `${address} has used port ${port}, on which nothing listens for good`,
    ),
    ...protocols.map(
      ({ protocol, address }) => `${PROTOCOLS[protocol] ?? `IP protocol ${protocol}`} is spoken with ${address}`,
    ),
  ];
  return { ranges, unmet: [...new Set(unmet)] };
}

export const flowsKnown: Prerequisite = async ({ tests }, view) => {
  const firewall = firewallEnabledBy(tests);
  const { unmet } = firewall ? await flowsOf(view) : { unmet: [] };
  if (unmet.length === 0) return undefined;
  return waitFor(
    'firewall-flows',
    `A firewall that opens the listening ports would refuse traffic that works today: ${someOf(unmet, 5)}.`,
    `Give the service a fixed range of ports. Or allow that traffic and turn ${firewall} on yourself, or record a waiver.`,
  );
};

export const rangesOpened: Precaution = async (tests, view) => {
  const name = firewallEnabledBy(tests);
  const { ranges } = name ? await flowsOf(view) : { ranges: [] };
  if (!name || ranges.length === 0) return [];
  const open = ([from, to]: Range): string =>
    name === 'ufw'
      ? `ufw allow ${from}${to > from ? `:${to}` : ''}/tcp`
      : `firewall-cmd -q --permanent --add-port=${from}-${to}/tcp`;
  return [
    { step: 'package', name, state: 'installed' },
    { step: 'service', name, state: 'enabled' },
    ...ranges.map((range) => scriptStep(open(range))),
  ];
};
