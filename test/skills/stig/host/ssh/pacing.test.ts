import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SshGuest, sshConfig } from '../../../../../skills/stig/host/ssh/index.js';

const signal = new AbortController().signal;

/** A port that turns every connection away, and notes when each came on a clock that the test moves. */
async function rejectingGuest() {
  const times = [];
  const server = createServer((socket) => {
    times.push(performance.now());
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'pacing-'));
  writeFileSync(join(folder, 'key'), ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
    rmSync(folder, { recursive: true });
  });
  const config = sshConfig.parse({ host: '127.0.0.1', port: server.address().port, user: 'u', key: 'key' });
  return { guest: new SshGuest(config, folder), times };
}

test('never makes a sixth connection within 30 seconds', async () => {
  const { guest, times } = await rejectingGuest();
  const fails = () => expect(guest.run({ script: ':', seconds: 1 }, signal)).rejects.toThrow('No SSH connection');
  for (let count = 0; count < 5; count++) await fails();
  const sixth = fails();
  await vi.advanceTimersByTimeAsync(30_000);
  expect(times).toHaveLength(5);
  await vi.advanceTimersByTimeAsync(5_000);
  await sixth;
  expect(times[5] - times[0]).toBeGreaterThan(30_000);
});

test("waits out a firewall's rate limit before it reports that a login cannot connect", async () => {
  const { guest, times } = await rejectingGuest();
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const login = guest.login(signal);
  // Each try sets its own time limit, and then the wait before the next.
  for (const [calls, wait] of [
    [2, 3_000],
    [4, 35_000],
  ]) {
    while (timers.mock.calls.length < calls) await new Promise(setImmediate);
    vi.advanceTimersByTime(wait);
  }
  timers.mockRestore();
  expect(await login).toMatchObject({ ok: false, stage: 'connect' });
  expect(times[2] - times[1]).toBeGreaterThan(30_000);
});
