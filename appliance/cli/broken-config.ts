import { messageOf } from '../errors.js';
import type { Alarm } from '../service/watchdog/watch.js';
import { oneLine } from '../support/text.js';
import type { Host } from './host.js';

/** A run that the config refuses does not know where its journal is, so the watchdog reads the config itself. */
export async function brokenConfig(host: Host): Promise<Alarm[]> {
  try {
    await host.config();
    return [];
  } catch (error) {
    const text = oneLine(`No run can begin: ${messageOf(error)}`, 900);
    return [{ key: 'config', kind: 'never_started', target: '', text }];
  }
}
