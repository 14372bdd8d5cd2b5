import { expect, test } from 'vitest';
import { parseXml } from '../../../../../skills/stig/xml/parse.js';
import { consoleLog, snapshotObstacles } from '../../../../../skills/stig/host/hypervisor/domain.js';

const disk = (format, attributes = '', more = '') =>
  `<disk ${attributes}><driver type='${format}'/><target dev='vda'/>${more}</disk>`;
const domain = (devices, os = '') => parseXml(`<domain><os>${os}</os><devices>${devices}</devices></domain>`, 'test');
const uefi = (format) => `<loader type='pflash'/><nvram format='${format}'/>`;

test.each([
  ['qcow2 and a read-only CD', domain(disk('qcow2') + disk('raw', '', '<readonly/>')), [9, 0], /^$/],
  ['a second, raw disk', domain(disk('qcow2') + disk('raw')), [9, 0], /is raw/],
  ['a disk left out of snapshots', domain(disk('qcow2', "snapshot='no'")), [9, 0], /snapshot='no'/],
  ['an encrypted disk', domain(disk('qcow2', '', '<source><encryption/></source>')), [11, 0], /can crash/],
  ['no disk', domain(''), [9, 0], /no writable disk/],
  ['UEFI on libvirt 10.9', domain(disk('qcow2'), uefi('qcow2')), [10, 9], /UEFI/],
  ['UEFI with raw variables', domain(disk('qcow2'), uefi('raw')), [11, 0], /raw file/],
  ['UEFI on libvirt 10.10', domain(disk('qcow2'), uefi('qcow2')), [10, 10], /^$/],
  ['a passed-through card', domain(`${disk('qcow2')}<hostdev type='pci'/>`), [9, 0], /passed through/],
])('judges whether a domain with %s can take snapshots', (_, definition, version, expected) => {
  const reasons = snapshotObstacles(definition, version).map(({ what }) => what);
  expect(reasons.join()).toMatch(expected);
});

test("finds the console's log, and never takes a terminal for one", () => {
  expect(consoleLog(domain("<serial type='pty'><source path='/dev/pts/1'/><log file='/a'/></serial>"))).toBe('/a');
  expect(consoleLog(domain("<serial type='file'><source path='/b'/></serial>"))).toBe('/b');
  expect(consoleLog(domain("<serial type='pty'><source path='/dev/pts/1'/></serial>"))).toBeUndefined();
});
