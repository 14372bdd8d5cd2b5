/** Learns a machine's host key before anything is sent to it, and has a person vouch for it. */
import { Refusal, confirm, note, onTerminal } from '../../../appliance/sdk.js';
import { linesOf } from '../host/ssh/scripts.js';
import { type EndpointConfig, sshConfig } from '../host/ssh/config.js';
import { Endpoint, UnknownHostKey, fingerprintOf } from '../host/ssh/connection.js';
import type { Guest } from '../host/ssh/types.js';

/** Those that FIPS allows come first. */
const TYPES = ['ecdsa-sha2-nistp256', 'ssh-rsa', 'ssh-ed25519', 'ecdsa-sha2-nistp384', 'ecdsa-sha2-nistp521'];
const ON_CONSOLE = 'for key in /etc/ssh/ssh_host_*_key.pub; do ssh-keygen -lf $key; done';

type Login = Omit<EndpointConfig, 'host_keys'>;

/** A pin that fits no key makes the machine show its key of that type, and ends the connection there. */
async function* offeredKeys(login: Login, signal: AbortSignal): AsyncGenerator<{ pin: string; fingerprint: string }> {
  for (const type of TYPES) {
    try {
      (await new Endpoint({ ...login, host_keys: [`${type} none`] }, '.', 'ssh', '').connect(signal)).close();
    } catch (error) {
      if (!(error instanceof UnknownHostKey)) throw error;
      const { offered } = error;
      if (offered) yield { pin: `${type} ${offered.toString('base64')}`, fingerprint: fingerprintOf(offered) };
    }
  }
}

export async function confirmHostKey(
  login: Login,
  flag: string,
  expected: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const address = `${login.host}:${login.port}`;
  // A whole line of ssh-keygen's serves too.
  const wanted = expected && /SHA256:[A-Za-z\d+/]{43}/.exec(expected)?.[0];
  if (expected !== undefined && !wanted) {
    throw new Refusal(`${flag} is no SHA256: fingerprint.`, `On that machine's own console, run: ${ON_CONSOLE}`);
  }
  const seen: string[] = [];
  for await (const { pin, fingerprint } of offeredKeys(login, signal)) {
    if (fingerprint === wanted) return pin;
    seen.push(`${fingerprint} (${pin.split(' ')[0]})`);
    if (wanted) continue;
    if (!onTerminal()) {
      throw new Refusal(
        `${address} offers the host key ${seen.join()}, and nobody has confirmed it.`,
        `On that machine's own console, run: ${ON_CONSOLE}\nThen give one of the fingerprints with ${flag}.`,
      );
    }
    note(`${address} offers the host key ${seen.join()}.\nOn that machine's own console, run: ${ON_CONSOLE}`);
    if (await confirm('Is that fingerprint among those that it prints?')) return pin;
    break;
  }
  throw new Refusal(
    `No host key of ${address} is confirmed, so no login was tried. It offers ${seen.join(', ') || 'none that is usable'}.`,
    'Check the address: another machine may be answering there.',
  );
}

/** The other keys come over the confirmed connection. Hardening may leave sshd with only some of them. */
export async function allHostKeys(guest: Guest, confirmed: string, signal: AbortSignal): Promise<string[]> {
  const { stdout } = await guest.run({ script: 'cat /etc/ssh/ssh_host_*_key.pub', seconds: 60 }, signal);
  const others = linesOf(stdout).flatMap((line) => sshConfig.shape.host_keys.safeParse([line]).data ?? []);
  return [...new Set([confirmed, ...others])];
}
