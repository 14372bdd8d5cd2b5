/** Runs one command as root with this process's own input and output unless given others, and no limits. */
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { Outage } from '../../../appliance/sdk.js';
import type { SshConfig } from '../host/ssh/config.js';
import { Endpoint, quote } from '../host/ssh/connection.js';
import { readPassword } from '../host/ssh/credentials.js';
import { ANNOUNCE, type Launch, runAsRoot } from '../host/ssh/sudo.js';
import { NEVER } from './host.js';

function launch(command: string): Launch {
  return {
    // It waits for a line, so that the command prints nothing before its streams are connected.
    script: `${ANNOUNCE}; read -r _; sh -c "$1"; exit`,
    argument: command,
    // `script` gives sudo a terminal, while the three streams go around it and stay apart.
    withTerminal: (line) => ({
      line: `script -qec ${quote(`${line} <&3 >&4 2>&5`)} /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null`,
      pty: false,
    }),
  };
}

/** Returns the command's exit code. */
export async function passThrough(
  config: SshConfig & { sudo_password_file: string },
  command: string,
  { stdin, stdout, stderr }: { stdin: Readable; stdout: Writable; stderr: Writable } = process,
): Promise<number> {
  const account = { user: config.user, password: readPassword(config.sudo_password_file) };
  const connection = await new Endpoint(config, '.', 'ssh', 'stig.ssh').connect(NEVER);
  try {
    const { channel } = await runAsRoot(connection, account, launch(command), NEVER);
    channel.removeAllListeners('data').pipe(stdout, { end: false });
    channel.stderr.removeAllListeners('data').pipe(stderr, { end: false });
    channel.write('\n');
    stdin.pipe(channel);
    const ended: Promise<unknown[]> = once(channel, 'close');
    // As in any pipeline, a reader that goes away ends the command.
    const unread = once(stdout, 'error').then(() => [141]);
    const [code] = await Promise.race([ended, unread, connection.lost.then(() => [])]);
    if (typeof code !== 'number') throw new Outage('ssh', 'The connection ended before the command did.');
    return code;
  } finally {
    stdin.destroy();
    connection.close();
  }
}
