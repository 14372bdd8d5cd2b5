import { afterAll, beforeAll, expect, it } from 'vitest';
import { script } from '../../skills/stig/host/ssh/scripts.js';
import { Lab } from '../vm/lab.js';

const MESSAGE = script(import.meta.url, '../../skills/stig/subsystems/logging/message.sh');
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.light('plain');
});
afterAll(() => lab?.close());

async function trial(log: string, first = ':') {
  const { stdout } = await lab.cli(['lab', 'ssh', `${first}; bash -s auth.info ${log}`], MESSAGE);
  return stdout.trim();
}

it('a message that journald is late with has not been lost', async () => {
  const stall =
    'pid=$(pidof systemd-journald); kill -STOP $pid; { setsid sh -c "sleep 30; kill -CONT $pid" >/dev/null 2>&1 & }';
  expect(await trial('/var/log/auth.log', stall)).toBe('arrived');
});

it('a message that goes to another log has', async () => {
  expect(await trial('/var/log/kern.log')).toBe('lost');
});
