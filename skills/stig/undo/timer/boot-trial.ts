/** A reboot of a server that has no snapshot to fall back on. */
import { type Check, Refusal } from '../../../../appliance/sdk.js';
import type { Images } from '../images.js';
import type { Inventory } from '../inventory.js';
import { lostAmong, reverse } from '../reverse.js';
import type { UndoLog } from '../undo-log.js';
import type { Guest } from '../../host/ssh/types.js';
import { reboot } from '../../host/ssh/reboot.js';
import { boot } from '../../subsystems/boot/index.js';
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
  // Packages stay: a boot that has failed is no place to remove them.
  const records = (await images.recall(log.unbooted(), guest, signal)).map((record) => ({
    ...record,
    files: record.files.filter(({ path, before, after }) => path.startsWith('/etc/') || (before ?? after)?.digest),
    others: [],
  }));
  await inventory.lookAtConfiguration(signal);
  const operations = reverse(records, inventory, images, true);
  const lost = lostAmong(operations);
  const menu = lost.find((resource) => boot.owns.test(resource));
  if (menu) {
    throw new Refusal(
      `The server was not rebooted: the earlier version of ${menu.slice('file:'.length)} is gone, so a boot that failed could not be taken back.`,
      'Reboot it yourself, with its console at hand. The next `scan` then proves the fixes.',
    );
  }
  const caveats = [
    await timer.beforeBoot(
      operations,
      operations.some(({ resource }) => resource.startsWith('file:/boot/')),
      signal,
    ),
    lost.length > 0 ? `A failed boot could not have put back ${lost.join(', ')}.` : '',
  ];
  const check = await reboot(guest, undefined, 3 * seconds, signal);
  if (check.status !== 'ok') return check;
  if (await timer.disarm(signal)) return { ...check, detail: [check.detail, ...caveats].join(' ').trim() };
  const detail = 'The first boot let nobody in, so the server took the changes back by itself and booted again.';
  return { ...check, status: 'failed', detail };
}
