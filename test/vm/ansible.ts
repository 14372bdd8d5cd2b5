/** Applies the lab folder's `harden.yml` to its guest. It needs ansible-core. */
import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Lab } from './lab.js';

/** Guest commands: the second lists what has changed since the first. */
export const MARK = 'touch /run/mark; sleep 1';
export const CHANGED = 'find /etc /boot /usr/bin /usr/sbin /var/lib/dpkg /var/lib/stigwright-export -cnewer /run/mark';

/** Fleet hosts have Python, and the plain guest has not. */
export async function carryPythonIn(lab: Lab) {
  if ((await lab.cli(['lab', 'ssh', 'command -v python3'])).code !== 0) await lab.install('python3', 'python3-apt');
}

/** Returns all that ansible-playbook printed. */
export function ansible(lab: Lab, ...args): Promise<string> {
  const { port, user, key, host_keys, sudo_password_file } = lab.config.stig.ssh;
  const knownHosts = lab.write('known_hosts', host_keys.map((one) => `[127.0.0.1]:${port} ${one}\n`).join(''));
  const login = ['-i', '127.0.0.1,', '-u', user, '--key-file', key, '--become-password-file', sudo_password_file];
  const env = {
    ...process.env,
    ...{ LC_ALL: 'C.UTF-8', ANSIBLE_HOME: lab.folder, ANSIBLE_REMOTE_PORT: String(port), ANSIBLE_TIMEOUT: '90' },
    ...{ ANSIBLE_PIPELINING: 'true', ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3' },
    ANSIBLE_SSH_COMMON_ARGS: `-o UserKnownHostsFile=${knownHosts}`,
    ANSIBLE_LOG_PATH: join(lab.folder, 'ansible.log'),
  };
  const options = { cwd: lab.folder, env, maxBuffer: 2 ** 26 };
  return new Promise((resolve) =>
    execFile('ansible-playbook', [...login, ...args, 'harden.yml'], options, (error, out, err) =>
      resolve(`${out}${err}${error?.message ?? ''}`),
    ),
  );
}

/** What ansible-lint says of the folder's `harden.yml`, and its exit status. */
export function lint(folder: string) {
  const env = { ...process.env, ANSIBLE_HOME: folder, XDG_CACHE_HOME: folder };
  const args = ['--offline', '-p', 'harden.yml'];
  const { stdout, status } = spawnSync('ansible-lint', args, { cwd: folder, env, encoding: 'utf8' });
  return [stdout, status];
}
