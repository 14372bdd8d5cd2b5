import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packagePath } from '../../appliance/support/assets.js';
import { LAB_FOLDER, recipe } from '../../skills/stig/lab/host.js';

/** Another host in a container's network, where the container is 10.0.2.15. It runs this machine's programs. */
export async function joinPeer(container: string, address: string) {
  const folder = join(LAB_FOLDER, 'containers', container);
  const booter = execFileSync('bash', [recipe('container/control.sh'), folder, 'booter'], { encoding: 'utf8' }).trim();
  const args = ['--net', 'bash', packagePath('test/vm/peer.sh'), `/proc/${booter}/root/run/lan`, address];
  const holder = spawn('unshare', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'readable');
  if (holder.stdout.read() === null) throw new Error(`${address} could not join the network of ${container}.`);
  const children = [holder];
  const start = (script: string) => {
    const child = spawn('nsenter', [`--net=/proc/${holder.pid}/ns/net`, 'bash', '-c', script]);
    children.push(child);
    return child;
  };
  return {
    address,
    /** For a server, or a client that goes on. Begin its last command with `exec`, so that `close` ends that. */
    spawn: start,
    async run(script: string) {
      const child = start(script);
      child.stdin.end();
      const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      return { code, stdout, stderr };
    },
    close: () => children.forEach((child) => child.kill()),
  };
}
