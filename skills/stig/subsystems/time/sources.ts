/** Whichever daemon keeps the clock, it must go on asking the site's time servers. */
import { PACKAGE_TYPES, UNIT_TYPES } from '../../scap/oval/influence.js';
import { type Files, linesIn, namesTested } from '../evidence.js';
import { words } from '../lines.js';
import type { Guard, Precaution } from '../subsystem.js';
import { addServers } from './probe.js';

const SERVER = /^(?:servers?|pool|peer)\s+(\S+)/;
const DAEMONS = [
  { name: 'chrony', files: /^\/etc\/chrony.*\.(?:conf|sources)$/, line: SERVER },
  {
    name: 'systemd-timesyncd',
    files: /^\/etc\/systemd\/(?:timesyncd\.conf|network\/)/,
    line: /^(?:Fallback)?NTP\s*=(.*)/,
  },
  { name: 'ntpsec', files: /^\/etc\/ntpsec\/.*\.conf$/, line: SERVER },
  { name: 'ntp', files: /^\/etc\/ntp\.conf$/, line: SERVER },
  { name: 'openntpd', files: /^\/etc\/openntpd\//, line: SERVER },
];
/** The distributions' own choices, and ntpd's names for clocks that are built in. */
const NOT_THE_SITES = /(?:^|\.)(?:pool\.ntp\.org|ntp\.ubuntu\.com)$|^127\.127\.|[^\w.:-]|^$/;

/** The STIGs want chrony, and a system has only one of these. */
export const REPLACED_BY_CHRONY = DAEMONS.slice(1).map(({ name }) => name);

const installed = (files: Files): typeof DAEMONS => DAEMONS.filter(({ name }) => files.value(`package:${name}`));

function serversOf(files: Files, daemons = installed(files)): string[] {
  const servers = daemons.flatMap((daemon) =>
    linesIn(files, daemon.files).flatMap(({ line }) => words(daemon.line.exec(line)?.[1] ?? '')),
  );
  return [...new Set(servers)].filter((server) => !NOT_THE_SITES.test(server));
}

const isKept = (files: Files): boolean =>
  ['chronyd', ...DAEMONS.map(({ name }) => name)].some((name) => files.value(`unit:${name}.service`));

export const sourcesCarriedOver: Precaution = (tests, { files }) => {
  const named = [...namesTested(tests, PACKAGE_TYPES, 'name'), ...namesTested(tests, UNIT_TYPES, 'unit')];
  const leaving = installed(files).filter(({ name }) => name !== 'chrony');
  const concerned = named.some((name) => name.includes('chrony') || leaving.some((one) => name.includes(one.name)));
  // A profile other than the STIG's may want that very daemon.
  const present = tests.filter(({ wanted, existence }) => wanted && existence !== 'none_exist');
  const stays = leaving.some(({ name }) => namesTested(present, PACKAGE_TYPES, 'name').includes(name));
  if (!concerned || stays || leaving.length === 0) return Promise.resolve([]);
  const servers = serversOf(files, leaving);
  return Promise.resolve([
    { step: 'package', name: 'chrony', state: 'installed' },
    ...(servers.length > 0 ? [addServers(servers.join())] : []),
  ]);
};

export const timeSources: Guard = {
  name: 'time sources',
  when: /^(?:package|unit):|^file:\/etc\/(?:chrony|ntp|openntpd|systemd\/timesyncd)/,
  learn({ files: first, site }) {
    // Where the site has named its time server, that one takes the place of the others.
    const [before, wasKept] = [site.time_server ? [] : serversOf(first), isKept(first)];
    const choices = "Set time_server under [stig.site] to the site's time server, or waive the rule.";
    return Promise.resolve(({ files }) => {
      const lost = before.filter((server) => !serversOf(files).includes(server));
      return Promise.resolve([
        ...lost.map((server) => ({ text: `Nothing asks the time server ${server} any more.`, choices })),
        ...(wasKept && !isKept(files) ? [{ text: 'No daemon keeps the clock any more.', choices }] : []),
      ]);
    });
  },
};
