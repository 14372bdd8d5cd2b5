import { expect, it } from 'vitest';
import { Lab } from '../vm/lab.js';
import { askFromOutside } from '../vm/outside.js';
import { serverSuite } from '../vm/server-suite.js';

const up = () => Lab.light('rhel-shaped');
const isReachable = (lab: () => Lab) =>
  it('leaves the application reachable from another host', async () =>
    expect(await askFromOutside(lab())).toBe('ready\n'));

serverSuite('A RHEL-shaped server with no firewall', up, ['rhel/firewalld-new'], isReachable);

serverSuite(
  'RHEL-shaped servers',
  up,
  [
    'rhel/macs-after-policy',
    'rhel/firewalld-zone',
    'rhel/site-unknown',
    'rhel/old-root-password',
    'rhel/unsigned-mirror',
    'rhel/mount-lost',
    'rhel/program-in-home',
    'rhel/authselect-argument',
    'rhel/crypto-module',
    'rhel/second-key',
  ],
  isReachable,
);
