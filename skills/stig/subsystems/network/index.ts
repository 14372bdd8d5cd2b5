/** Name resolution and NetworkManager. */
import { quote } from '../../host/ssh/connection.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { placeholder } from '../site.js';
import type { Step } from '../steps.js';
import { type Files, type Probe, NoAnswer, evidenceLines, linesIn, subjectOf } from '../evidence.js';
import { keyword, words } from '../lines.js';
import type { Guard, Remedy, Subsystem } from '../subsystem.js';

const NAME_SERVERS = script(import.meta.url, 'name-servers.sh');

const serversIn = (files: Files): string[] =>
  linesIn(files, /^\/etc\/resolv\.conf$/).flatMap(
    ({ line }) => (keyword(line) === 'nameserver' && words(line)[1]) || [],
  );

const setServers = (earlier = ''): Step[] => [
  { step: 'shell', script: `set -- ${placeholder('name_servers')}${earlier && ` ${quote(earlier)}`}\n${NAME_SERVERS}` },
];

const siteServers: Remedy = (tests) => (/resolv\.conf[^]*nameserver/.test(subjectOf(tests)) ? setServers() : []);

/** A drop-in overrides the main file. */
const managerSettings: Probe = async (tests, view) => {
  const settings = evidenceLines(tests, /^\/etc\/NetworkManager\/.*\.conf$/, view).filter(({ line }) =>
    line.includes('='),
  );
  if (settings.length === 0) return undefined;
  const merged = linesOf(await view.ask('NetworkManager --print-config'));
  if (!merged.includes('[main]')) throw new NoAnswer(`NetworkManager says: ${merged[0]}`);
  const gaps = settings
    .filter(({ line }) => !merged.includes(line.replace(/\s*=\s*/, '=')))
    .map(({ path, line }) => ({
      text: `NetworkManager does not have "${line}", though ${path} sets it`,
      paths: [path],
    }));
  return { asked: 'NetworkManager --print-config', gaps };
};

const nameServersKept: Guard = {
  name: 'name servers',
  when: /^file:\/etc\/(?:resolv\.conf|NetworkManager\/)/,
  learn(first) {
    const had = serversIn(first.files).length > 0;
    const lost = { text: '/etc/resolv.conf no longer names a name server.' };
    return Promise.resolve((view) => Promise.resolve(had && serversIn(view.files).length === 0 ? [lost] : []));
  },
};

export const network: Subsystem = {
  name: 'network',
  owns: /^file:\/etc\/(?:resolv\.conf|NetworkManager\/)/,
  tools: [
    { others: 'nmcli NetworkManager', changes: /^file:\/etc\/(?:resolv\.conf|NetworkManager\/|sysconfig\/network)/ },
  ],
  affects: 'Everything that looks up a name',
  formats: [
    { files: /\/resolv\.conf$/, key: (line) => (keyword(line) === 'nameserver' ? undefined : keyword(line)) },
    { files: /\/NetworkManager\/system-connections\//, key: keyword, mode: '0600' },
  ],
  site: [
    {
      name: 'name_servers',
      meaning: "the IPv4 addresses of the site's name servers, two or more, with commas between them",
      checks: /resolv\.conf[^]*nameserver/,
      format: /^[\d.]+(?:,[\d.]+)+$/,
      several: true,
      lines: [{ files: /\/resolv\.conf$/, value: /^nameserver\s+(\S+)/, renew: (_, earlier) => setServers(earlier) }],
    },
  ],
  probes: [managerSettings],
  guards: [nameServersKept],
  remedies: [siteServers],
};
