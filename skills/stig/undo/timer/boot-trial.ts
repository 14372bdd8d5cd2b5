/** A reboot of a server that has no snapshot to fall back on. */
import type { Check } from '../../../../appliance/sdk.js';
import type { Images } from '../images.js';
import type { Inventory } from '../inventory.js';
import { combine } from '../record.js';
import { ACCOUNTS, reverse } from '../reverse.js';
import type { UndoLog } from '../undo-log.js';
import type { Guest } from '../../host/ssh/types.js';
import { reboot } from '../../host/ssh/reboot.js';
import type { Timer } from './timer.js';

interface Parts {
  guest: Guest;
  inventory: Inventory;
  images: Images;
  log: UndoLog;
  timer: Timer;
}

/** Unless the boot lets us in within `seconds`, the server puts its configuration back by itself, and boots again. */
export async function bootTrial(
  { guest, inventory, images, log, timer }: Parts,
  seconds: number,
  signal: AbortSignal,
): Promise<Check> {
  // Packages stay, with the accounts that they made: a boot that has failed is no place to remove them.
  const { files } = combine(await images.recall(log.unbooted(), guest, signal));
  const configuration = files.filter(
    ({ path, before, after }) => (path.startsWith('/etc/') || (before ?? after)?.digest) && !ACCOUNTS.test(path),
  );
  await inventory.refresh('system', signal);
  const { operations } = reverse({ version: 1, files: configuration, others: [] }, inventory, images);
  const caveat = await timer.beforeBoot(operations, signal);
  const check = await reboot(guest, undefined, 3 * seconds, signal);
  if (check.status !== 'ok') return check;
  if (await timer.disarm(signal)) return { ...check, detail: `${check.detail} ${caveat}`.trim() };
  const detail = 'The first boot let nobody in, so the server took the changes back by itself and booted again.';
  return { ...check, status: 'failed', detail };
}
