/** Whether a server comes back from a reboot with nobody at its console. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, NoAnswer, askParts } from '../evidence.js';
import type { Guard } from '../subsystem.js';

/** Bash that defines `boot_obstacles`. */
export const BOOT_OBSTACLES = script(import.meta.url, 'alone.sh');
const ASK = `${BOOT_OBSTACLES}\necho '== obstacles'; boot_obstacles "$@"; echo '== end'`;

async function ask(view: Pick<View, 'ask'>, ...args: string[]): Promise<string[]> {
  return linesOf((await askParts(view, ASK, ...args))('obstacles'));
}

/** Each in a sentence. A server that does not say is not known to come back. */
export function obstaclesToBoot(view: Pick<View, 'ask'>, of: 'server' | 'clone' = 'server'): Promise<string[]> {
  return ask(view, of).catch((error: unknown) => {
    if (error instanceof NoAnswer) return [`Its boot could not be examined: ${error.message}.`];
    throw error;
  });
}

/** An obstacle that a change has made is harm. Otherwise it would only put the reboot off, and the change would stay. */
export const bootsAlone: Guard = {
  name: 'unattended boot',
  when: /^file:\/(?:boot\/|etc\/(?:fstab|crypt|default\/grub|systemd\/system\/(?:default\.target|.*ssh)))|^package:(?:clevis|cryptsetup)/,
  async learn(first) {
    const before = await ask(first);
    return async (view) =>
      (await ask(view))
        .filter((obstacle) => !before.includes(obstacle))
        .map((obstacle) => ({ text: `The server would not come back from a reboot. ${obstacle}`, grave: true }));
  },
};
