/** A Debian 12 that has never had Node or a compiler, booted by systemd-nspawn with loopback for its only network. */
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { vi } from 'vitest';

const BASE = '/var/cache/stigwright/test-host';
const PACKAGES = 'systemd-sysv,dbus,libvirt-clients,iproute2,strace,socat,git,curl';
const LIBVIRT = '/run/libvirt/libvirt-sock';

export const eventually = (check, timeout = 180_000) => vi.waitFor(check, { timeout, interval: 3000 });

export function execute(program: string, args: string[], options = {}) {
  return new Promise<{ code: number; output: string }>((resolve) =>
    execFile(program, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, output: `${stdout}${stderr}`.trim() }),
    ),
  );
}

/** Returns what the program printed, and throws unless it succeeds. */
export async function must(program: string, args: string[], options = {}) {
  const { code, output } = await execute(program, args, options);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${output}`);
  return output;
}

async function buildBase() {
  mkdirSync(dirname(BASE), { recursive: true });
  execFileSync('rm', ['-rf', '--one-file-system', `${BASE}.partial`]);
  const options = ['--variant=apt', `--include=${PACKAGES}`];
  await must('unshare', ['--mount', 'mmdebstrap', ...options, 'bookworm', `${BASE}.partial`]);
  renameSync(`${BASE}.partial`, BASE);
}

/** It lives in `root`, and is given the lab's libvirt. */
export async function bootContainer(root: string) {
  if (!existsSync(BASE)) await buildBase();
  await must('cp', ['-a', BASE, root]);
  // A run reads the free space where the guest's disk lies.
  mkdirSync(join(root, '/var/lib/libvirt/images/stigwright-lab'), { recursive: true });
  const apart = ['--register=no', '--keep-unit', '--private-network', '--resolv-conf=off', '--link-journal=no'];
  // systemd filters addresses with BPF.
  const given = ['--system-call-filter=bpf', `--bind=${LIBVIRT}`];
  const options = [...apart, ...given, '--console=passive', '--directory', root, '--boot'];
  const nspawn = spawn('systemd-nspawn', options, { stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(nspawn, 'close');
  const init = () => readFileSync(`/proc/${nspawn.pid}/task/${nspawn.pid}/children`, 'utf8').trim();
  const inside = (script: string) => {
    const env = { PATH: '/usr/sbin:/usr/bin', HOME: '/root' };
    return [
      'nsenter',
      ['--target', init(), '--all', 'bash', '--norc', '-euc', `cd /root; ${script}`],
      { env },
    ] as const;
  };
  const container = {
    try: (script: string) => execute(...inside(script)),
    sh: (script: string) => must(...inside(script)),

    write(path: string, data: string | Buffer, mode = 0o644) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), data, { mode });
    },

    /** Makes a port of this machine's loopback appear on the container's, until the returned function is called. */
    async relay(port: number) {
      const socket = `/srv/${port}.sock`;
      const server = createServer((near) =>
        pipeline(near, connect({ port, host: '127.0.0.1', noDelay: true }), near, () => {}),
      );
      await once(server.listen(join(root, socket)), 'listening');
      const listen = `TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,nodelay`;
      await container.sh(`systemd-run --collect --unit relay-${port} socat ${listen} UNIX-CONNECT:${socket}`);
      return () => container.sh(`systemctl stop relay-${port}`).finally(() => server.close());
    },

    async stop() {
      nspawn.kill();
      await ended;
      rmSync(root, { recursive: true });
    },
  };
  // Until then the container's first process still sees this machine's files.
  await eventually(() => {
    if (readFileSync(`/proc/${init()}/comm`, 'utf8') !== 'systemd\n') throw new Error('The container has not booted.');
    return container.sh('systemctl is-active multi-user.target');
  });
  return container;
}
