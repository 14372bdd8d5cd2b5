import { expect, it } from 'vitest';
import { systemOf } from '../../../../../skills/stig/host/platform/systems.js';
import { judgeMemory, judgeTools } from '../../../../../skills/stig/setup/findings.js';
import { requireScanner } from '../../../../../skills/stig/setup/preflight.js';

it.each([
  ['rhel 8.10', 'ssg-rhel8-ds.xml'],
  ['rhel 10.0', 'ssg-rhel10-ds.xml'],
  ['rocky 9.4', 'ssg-rl9-ds.xml'],
  ['almalinux 9.5', 'ssg-almalinux9-ds.xml'],
  ['ol 8.9', 'ssg-ol8-ds.xml'],
  ['centos 9', 'ssg-cs9-ds.xml'],
  ['ubuntu 20.04', 'ssg-ubuntu2004-ds.xml'],
  ['ubuntu 24.04', 'ssg-ubuntu2404-ds.xml'],
  ['ubuntu 23.10', undefined],
  ['rhel 7.9', undefined],
  ['constructor 9', undefined],
])('%s takes %s', (release, stream) => expect(systemOf(release)?.stream).toBe(stream));

it("names the scanner's package as the release does", () => {
  const cureOn = (release) => {
    try {
      requireScanner((name) => (name === 'release' ? release : ''), { scapVersion: '1.3' });
    } catch ({ cure }) {
      return cure;
    }
  };
  expect([cureOn('ubuntu 22.04'), cureOn('rocky 9.4')]).toEqual([
    expect.stringContaining('libopenscap8'),
    expect.stringContaining('openscap-scanner'),
  ]);
});

it('warns of a guest with under 2 GiB, or with too little of it free', () => {
  const status = (total, free) => judgeMemory(`MemTotal: ${total * 1024} kB\nMemAvailable: ${free * 1024} kB`).status;
  expect([status(1750, 1200), status(1480, 1200), status(8000, 500)]).toEqual(['ok', 'warning', 'warning']);
  expect(judgeMemory('').status).toBe('warning');
});

it('names each missing package once', () => {
  expect(judgeTools(['tar', 'iproute', 'iproute'])).toMatchObject({ status: 'failed', cure: 'Install tar, iproute.' });
});
