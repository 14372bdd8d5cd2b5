import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import type { Lab } from './lab.js';

/** Makes a port of the guest reachable from this machine, through the guest's own network card. */
export async function openWay(lab: Lab, guestPort: number) {
  if (lab.container) {
    const path = join(lab.folder, `${guestPort}.socket`);
    const relay = (await lab.peer()).spawn(
      `exec socat UNIX-LISTEN:${path},fork TCP:10.0.2.15:${guestPort} 2>/dev/null`,
    );
    await vi.waitUntil(() => existsSync(path), { timeout: 60_000 });
    return { address: { path }, close: () => void relay.kill() };
  }
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  const { domain } = lab.config.stig.vm;
  const monitor = (command) =>
    void execFileSync('virsh', ['-c', 'qemu:///system', 'qemu-monitor-command', '--hmp', domain, command]);
  monitor(`hostfwd_add lab tcp:127.0.0.1:${port}-10.0.2.15:${guestPort}`);
  return { address: { host: '127.0.0.1', port }, close: () => monitor(`hostfwd_remove lab tcp:127.0.0.1:${port}`) };
}

/** What the mission service says to another host. */
export async function askFromOutside(lab: Lab) {
  const { address, close } = await openWay(lab, 8080);
  return text(connect({ ...address, signal: AbortSignal.timeout(20_000) })).finally(close);
}
