import { setTimeout as sleep } from 'node:timers/promises';
import { type Check, Outage, Refusal } from '../../../../appliance/sdk.js';
import type { Guest, Machine } from './types.js';
import { bootId } from './wait.js';

/** What a console shows when the boot has stopped for good, so that there is no use in waiting. */
const DEAD_END =
  /emergency mode|\(initramfs\)|Kernel panic|grub rescue>|Enter username:|dracut:\/#|Press Enter for maintenance/;

async function bootIdIfUp(guest: Guest, signal: AbortSignal): Promise<string | undefined> {
  try {
    return await bootId(guest, signal);
  } catch (error) {
    // A refused login is part of booting too: pam_nologin turns everyone away until the system is up.
    if (error instanceof Outage || error instanceof Refusal) return undefined;
    throw error;
  }
}

export async function reboot(
  guest: Guest,
  machine: Machine | undefined,
  seconds: number,
  signal: AbortSignal,
): Promise<Check> {
  const failed = (detail: string): Check => ({ name: 'reboot', status: 'failed', detail });
  const seen = (await machine?.console(signal))?.slice(-400) ?? '';
  const before = await bootId(guest, signal);
  await guest.run(
    { script: 'set -m; (sleep 1; systemctl reboot) </dev/null &>/dev/null & disown', seconds: 60 },
    signal,
  );
  const deadline = Date.now() + seconds * 1000;
  while (Date.now() < deadline) {
    guest.disconnect();
    await sleep(5000, undefined, { signal });
    const now = await bootIdIfUp(guest, signal);
    if (now && now !== before) {
      await guest.run({ script: 'systemctl is-system-running --wait', seconds }, signal);
      return { name: 'reboot', status: 'ok', detail: `The guest booted, with the boot id ${now}.` };
    }
    if (!machine) continue;
    const log = await machine.console(signal);
    const stuck = DEAD_END.exec(log.slice(Math.max(log.lastIndexOf(seen), 0)).replace(seen, ''));
    if (stuck) return failed(`The guest did not boot: its console says "${stuck[0]}".`);
    if ((await machine.state(signal)) === 'shut off') return failed('The guest powered off instead of coming back.');
  }
  return failed(`No login worked within ${seconds} s of the reboot.`);
}
