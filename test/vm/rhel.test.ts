/** The RHEL-shaped servers that need audit, a boot loader, labels or a kernel of their own. */
import { Lab } from './lab.js';
import { serverSuite } from './server-suite.js';

serverSuite('RHEL-shaped servers with a kernel', () => Lab.up('rhel-shaped'), [
  'rhel/audit-links',
  'rhel/grubenv',
  'rhel/private-users',
  'rhel/allow-lists',
  'rhel/rpm-read',
  'rhel/wheel-role',
  'rhel/shares-in-use',
  'rhel/confined-tools',
]);
