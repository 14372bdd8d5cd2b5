import { expect, it } from 'vitest';
import { repeats } from '../../../../skills/stig/fix/repeats.js';
import { changeOf } from '../../../../skills/stig/subsystems/steps.js';

const script = (text) => ({ text, body: { kind: 'script', script: text } });
const shell = (text) => ({ step: 'shell', script: text });
const install = { step: 'package', name: 'locker', state: 'installed' };
const failed = {
  change: script(`if dpkg-query --show base 2>/dev/null | grep -q installed; then
DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=60 install -y "locker"
else >&2 echo 'Nothing was done'; fi`),
  applied: { status: 'ok', resources: ['package:locker', 'file:/etc/group'] },
};

it.each([
  [true, [install]],
  [true, [shell('apt-get update && apt install -y locker')]],
  [true, [shell('rpm -q locker || dnf install -y locker')]],
  [false, [{ ...install, name: 'other' }]],
  [false, [{ ...install, state: 'removed' }]],
  [false, [install, { step: 'permissions', paths: ['/usr/lib/locker.so'], group: 'root' }]],
  [false, [shell('apt-get install -y locker; chgrp root /usr/lib/locker.so')]],
  [false, [shell('apt-get install -y locker; systemctl mask locker')]],
  [false, [shell('apt-get -y upgrade; apt-get install -y locker')]],
  [false, [shell('apt-get install -y --no-install-recommends locker')]],
  [false, [shell('apt-get install -y locker $(cat /etc/more)')]],
])('says %s of %j, after a script that installed the package', (expected, steps) => {
  expect(repeats(changeOf(steps), failed)).toBe(expected);
});

it('lets a step do what a script failed to do, or skipped', () => {
  for (const applied of [
    { status: 'ok', resources: [] },
    { status: 'error', resources: ['package:locker'] },
  ])
    expect(repeats(changeOf([install]), { ...failed, applied })).toBe(false);
});
