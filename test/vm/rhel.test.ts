import { expect, it } from 'vitest';
import { askFromOutside } from './outside.js';
import { serverSuite } from './server-suite.js';

// These are the quickest. test/slow/rhel-servers.test.ts has the others.
serverSuite(
  'RHEL-shaped servers',
  ['rhel/firewalld-new', 'rhel/private-users'],
  (lab) =>
    it('leaves the application reachable from outside', async () =>
      expect(await askFromOutside(lab())).toBe('ready\n')),
  'rhel-shaped',
);
