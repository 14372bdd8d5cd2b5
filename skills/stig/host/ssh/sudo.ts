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
/** Under SELinux, `now` is like staff_u:staff_r:staff_t:s0. */
const CONTEXT = `read -rd '' now 2>/dev/null </proc/self/attr/current`;
/**
 * Runs sudo with its arguments. A confined account stays so as root, unless sudo is told a role. $0 is the config's, or else
 * the roles to choose from: the kernel says which of them the account may take.
 */
const SUDO = [
  `${CONTEXT}; for role in $0; do`,
  `[[ $now == *:*_r:* && $now != *:unconfined_r:* || $now == *:*_r:* && $0 == "$role" ]] || break;`,
  `[[ $0 == "$role" ]] || printf %s "\${now%%:*}:$role:\${role%_r}_t:\${now#*:*:*:}" 2>/dev/null >/sys/fs/selinux/context &&`,
  `exec sudo -r "$role" -t "\${role%_r}_t" "$@"; done; exec sudo "$@"`,
].join(' ');
const ROLES = 'unconfined_r sysadm_r';
/** A scan by a confined root would report what it may not read as missing. */
const UNCONFINED = `${CONTEXT}; [[ $now != *:*_r:* || -r /etc/shadow ]] || { echo "$0:confined=$now"; exit; }`;

export interface Account {
  user: string;
  password: string | undefined;
  /** SELinux's. */
  role?: string;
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
  const context = new RegExp(`${tag}:confined=(\\S+)`).exec(text)?.[1];
  if (context) {
    throw refused(
      `SELinux confines it to ${context}, which may not even read /etc/shadow. Give the account's SELinux user the role unconfined_r, or name a role with all rights in sudo_role.`,
    );
  }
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
  const sudo =
    account.user === 'root'
      ? ''
      : `bash -c ${quote(SUDO)} ${quote(account.role ?? ROLES)} -k -S -p ${tag}:password -- `;
  const plain = `exec env LC_ALL=C ${sudo}bash -c ${quote(`${UNCONFINED}; ${launch.script}`)} ${tag} ${quote(launch.argument)}`;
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
