/** What a guest needs after a boot or a restore. */
import { Outage } from '../../../../appliance/sdk.js';
import { LoginFailure, RATE_LIMIT } from './connection.js';
import type { Guest } from './types.js';
import { pause } from './timing.js';

/** Returns once the guest runs commands, as after a boot or a restore. Throws `Outage('ssh')` if it does not in time. */
export async function waitForGuest(guest: Guest, seconds: number, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  let sudoFailures = 0;
  for (;;) {
    try {
      await guest.run({ script: ':', seconds: 60 }, signal);
      return;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      // A shutdown can cut one sudo short. A third wrong password would lock the account.
      if (error instanceof LoginFailure && error.stage === 'sudo' && ++sudoFailures === 2) throw error;
      if (performance.now() > deadline) {
        throw new Outage('ssh', `The guest was not back after ${Math.round(seconds)} seconds. ${error.message}`);
      }
    }
    // Slowly enough to leave room under the rate limit for the login that follows.
    await pause(RATE_LIMIT.seconds / (RATE_LIMIT.connections - 1), signal);
  }
}

/** A restored guest wakes at the time of its snapshot. This sets it to the appliance's time. */
export async function setClock(guest: Guest, signal: AbortSignal): Promise<void> {
  // Connect first, or the time would be stale by the length of a login.
  await guest.run({ script: ':', seconds: 60 }, signal);
  const now = `@${(Date.now() / 1000).toFixed(3)}`;
  const { code, stderr } = await guest.run({ script: 'exec date --set "$1"', args: [now], seconds: 60 }, signal);
  if (code !== 0) throw new Outage('ssh', `Cannot set the guest's clock: ${stderr.toString().trim()}`);
}

export async function bootId(guest: Guest, signal: AbortSignal): Promise<string> {
  const { stdout } = await guest.run({ script: 'echo "$(</proc/sys/kernel/random/boot_id)"', seconds: 60 }, signal);
  const id = stdout.toString().trim();
  if (id === '') throw new Outage('ssh', 'The guest did not say which boot this is.');
  return id;
}
