/** A package that is installed or removed may take others with it. The package manager is asked first. */
import { type Obstacle, someOf } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import type { Call } from '../../shell/commands.js';
import { readArguments } from '../../shell/options.js';
import { type View, NoAnswer, askParts } from '../evidence.js';
import { waitFor } from '../subsystem.js';

const SIMULATE = script(import.meta.url, 'simulate.sh');
const KEEP = script(import.meta.url, 'keep.sh');
/** Begins the key of each obstacle that a simulation finds. */
export const WOULD_REMOVE = 'would-remove:';

export function requestOf({ argv: [program = '', ...args] }: Call): { verb: 'install' | 'remove'; names: string[] }[] {
  const [word = '', ...names] = readArguments(args, 'o c t').operands;
  const verb = word === 'install' ? word : /^(?:remove|purge|erase|autoremove)$/.test(word) ? 'remove' : undefined;
  const plain = names.filter((name) => /^\w[\w.+:-]*$/.test(name));
  return verb && /^(?:apt|apt-get|dnf|yum)$/.test(program) ? [{ verb, names: plain }] : [];
}

/** `mayGo` tells a package that the profile wants gone, or whose job is carried over. A copy is kept of each that will go. */
export async function unaskedRemoval(
  calls: Call[],
  view: View,
  mayGo: (name: string) => boolean,
): Promise<Obstacle | undefined> {
  const requests = calls.flatMap(requestOf);
  const asked = requests.flatMap(({ verb, names }) => (verb === 'remove' ? names : []));
  for (const { verb, names: all } of requests) {
    const names = all.filter((name) => (view.files.value(`package:${name}`) === undefined) === (verb === 'install'));
    if (names.length === 0) continue;
    const doing = `${verb === 'install' ? 'Installing' : 'Removing'} ${names.join(', ')}`;
    try {
      const part = await askParts(view, SIMULATE, verb, ...names);
      const others = linesOf(part('with files')).filter((name) => !asked.includes(name) && !mayGo(name));
      if (others.length === 0) {
        if (part('removed')) await askParts(view, KEEP, ...linesOf(part('removed')));
        continue;
      }
      return waitFor(
        WOULD_REMOVE + names.join(),
        `${doing} would also remove ${someOf(others, 10)}, and nothing would take over that job.`,
        `Give that job to something else and remove ${someOf(others, 10)} yourself, or record a waiver.`,
      );
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      return waitFor(
        WOULD_REMOVE + names.join(),
        `${doing} could not be simulated, or what it removes could not be kept: ${error.message}.`,
        'Mend the package manager.',
      );
    }
  }
  return undefined;
}
