import { expect, it, onTestFinished } from 'vitest';
import { Lab } from '../vm/lab.js';

const RULE = 'sshd_disable_x11_forwarding';
/** Its first scan waits for a lock that nothing holds. Its second is idle for as long, but waits for a command. */
const SCANNER = `#!/bin/bash
[[ $* == *--results-arf* ]] && echo >>/run/scans && case $(wc -l </run/scans) in
1) exec perl -e '$lock = pack "L", 0; syscall 202, $lock, 0, 0, 0' ;;
2) sleep 12 ;;
esac
exec /usr/bin/oscap "$@"
`;

it('starts a deadlocked scanner again, and waits for one that is only slow', async () => {
  const lab = await Lab.up('container');
  onTestFinished(() => lab.close());
  await lab.shell('install -m 755 /dev/stdin /usr/local/bin/oscap', SCANNER);
  lab.selectRules([RULE]);
  await lab.cli(['scan']);
  expect((await lab.cli(['status'])).stdout).toContain('X11Forwarding is yes');
  expect(await lab.ssh('wc -l </run/scans')).toBe('2\n');
});
