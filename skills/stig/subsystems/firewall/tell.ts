import type { Effect } from '../../../../appliance/sdk.js';
import { addedLines } from '../lines.js';

/** From ufw's own list of rules, and firewalld's zones. */
export function tellFirewall(effects: Effect[]): string[] {
  const added = effects.flatMap(({ resource, diff }) =>
    /ufw\/u(?:ser|fw)\.|zones\//.test(resource) ? addedLines(diff) : [],
  );
  const opened = added.flatMap((line) => {
    const ufw = /^### tuple ### (?:allow|limit) (\w+) (\S+) 0\.0\.0\.0\/0 any 0\.0\.0\.0\/0/.exec(line);
    const zone = /<port port="([^"]+)" protocol="(\w+)"/.exec(line);
    const [port, protocol] = ufw ? [ufw[2], ufw[1]] : zone ? [zone[1], zone[2]] : [];
    return port ? `${port.replace(/[:-]/, ' to ')}${protocol === 'udp' ? ' (UDP)' : ''}` : [];
  });
  const ports = [...new Set(opened)];
  const turnsOn =
    added.includes('ENABLED=yes') ||
    effects.some(({ resource, summary }) => resource === 'unit:firewalld.service' && summary.startsWith('started'));
  return [
    ...(turnsOn ? ['turns the firewall on'] : []),
    ...(ports.length > 0
      ? [`opens port${ports.length > 1 ? 's' : ''} ${new Intl.ListFormat('en-GB').format(ports)} to everyone`]
      : []),
  ];
}
