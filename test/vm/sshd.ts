/** An sshd on loopback that lets this user in with a key made for the test, to stand for a remote hypervisor. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function startSshd(folder: string) {
  const [key, hostKey] = [join(folder, 'hypervisor-login'), join(folder, 'hypervisor-host')];
  for (const file of [key, hostKey]) execFileSync('ssh-keygen', ['-q', '-t', 'ecdsa', '-N', '', '-f', file]);
  mkdirSync('/run/sshd', { recursive: true });
  const port = await freePort();
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${key}.pub`,
    'AuthenticationMethods=publickey',
    'StrictModes=no',
    'UsePAM=yes',
    'PidFile=none',
  ];
  const args = ['-D', '-e', '-f', '/dev/null', '-h', hostKey, ...options.map((option) => `-o${option}`)];
  const sshd = spawn('/usr/sbin/sshd', args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const [said] = await once(sshd.stderr, 'data');
  if (!String(said).includes('Server listening')) throw new Error(`sshd did not start: ${said}`);
  const hostKeys = [readFileSync(`${hostKey}.pub`, 'utf8')];
  return {
    config: { host: '127.0.0.1', port, user: userInfo().username, key, host_keys: hostKeys },
    stop: () => sshd.kill(),
  };
}
