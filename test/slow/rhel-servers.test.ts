import { expect, it } from 'vitest';
import { askFromOutside } from '../vm/outside.js';
import { serverSuite } from '../vm/server-suite.js';

const NAMES = [
  'rpm-read',
  'audit-links',
  'macs-after-policy',
  'firewalld-zone',
  'site-unknown',
  'grubenv',
  'old-root-password',
  'unsigned-mirror',
  'mount-lost',
  'program-in-home',
  'allow-lists',
  'authselect-argument',
];

serverSuite(
  'More RHEL-shaped servers',
  NAMES.map((name) => `rhel/${name}`),
  (lab) =>
    it('leaves the application reachable from outside', async () =>
      expect(await askFromOutside(lab())).toBe('ready\n')),
  'rhel-shaped',
);
