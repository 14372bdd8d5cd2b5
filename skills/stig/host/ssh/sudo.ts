/** Starts a script as root on a new channel, through whatever the login and sudo print first. */
import { randomBytes } from 'node:crypto';
import type { ClientChannel } from 'ssh2';
import { messageOf } from '../../../../appliance/sdk.js';
import { type Connection, LoginFailure, quote } from './connection.js';
import { Inbox } from './inbox.js';
import { within } from './timing.js';

/** How much a banner or a profile may print. */
export const NOISE_BYTES = 1024 * 1024;
const SUDO_SECONDS = 90;
/** A launched script says this when it is ready for input. */
export const ANNOUNCE = 'printf %s "$0:uid=$EUID;"';

export interface Account {
  user: string;
  password: string | undefined;
}

export interface Launch {
  /** One line of bash. */
  script: string;
  argument: string;
  /** How to run the command line where sudo insists on a terminal. */
  withTerminal(line: string): { line: string; pty: boolean };
}

export interface RootChannel {
  channel: ClientChannel;
  /** Gets both of the channel's streams. */
  inbox: Inbox;
}

export function nonce(): string {
  return randomBytes(12).toString('hex');
}

function listen(connection: Connection, channel: ClientChannel): Inbox {
  const inbox = new Inbox();
  for (const stream of [channel, channel.stderr]) stream.on('data', (chunk: Buffer) => inbox.push(chunk));
  channel.on('close', () => inbox.end()).on('error', () => inbox.end());
  void connection.lost.then(() => inbox.end());
  return inbox;
}

/** The password goes out only on sudo's prompt, and only once: more tries would lock the account. */
async function answerSudo({ channel, inbox }: RootChannel, tag: string, { user, password }: Account): Promise<void> {
  const [prompt, root] = [`${tag}:password`, `${tag}:uid=0;`];
  const refused = (why: string): Error => new LoginFailure('ssh', 'sudo', `${user} cannot become root: ${why}`);
  let heard = await inbox.until([prompt, root], NOISE_BYTES);
  if (heard.marker === prompt) {
    if (password === undefined) throw refused('sudo asks for a password, and sudo_password_file is not set.');
    channel.write(`${password}\n`);
    heard = await inbox.until([prompt, root], NOISE_BYTES);
  }
  if (heard.marker === root) return;
  const text = heard.before.toString();
  const said = (password === undefined ? text : text.replaceAll(password, '[password]')).trim().slice(-500);
  throw refused(heard.marker === prompt ? `sudo did not accept the password. ${said}` : said || 'the session ended.');
}

/** Throws a `LoginFailure` unless the account gets to be root. */
export async function runAsRoot(
  connection: Connection,
  account: Account,
  launch: Launch,
  signal: AbortSignal,
): Promise<RootChannel> {
  const tag = nonce();
  // -k: a cached credential would prove nothing about the password.
  const sudo = account.user === 'root' ? '' : `sudo -k -S -p ${tag}:password -- `;
  const plain = `exec env LC_ALL=C ${sudo}bash -c ${quote(launch.script)} ${tag} ${quote(launch.argument)}`;
  const start = async ({ line, pty }: { line: string; pty: boolean }): Promise<RootChannel> => {
    const channel = await connection.exec(line, pty);
    const opened = { channel, inbox: listen(connection, channel) };
    await answerSudo(opened, tag, account);
    return opened;
  };
  const started = start({ line: plain, pty: false }).catch((error: unknown) => {
    if (messageOf(error).includes('must have a tty')) return start(launch.withTerminal(plain));
    throw error;
  });
  try {
    const late = (): Error => new LoginFailure('ssh', 'sudo', `sudo gave no shell in ${SUDO_SECONDS} seconds.`);
    return await within(started, SUDO_SECONDS, late, signal);
  } catch (error) {
    if (signal.aborted || (connection.open && error instanceof LoginFailure)) throw error;
    const stage = connection.open ? 'sudo' : 'connect';
    throw new LoginFailure('ssh', stage, `The session ended before sudo: ${messageOf(error)}`);
  }
}
