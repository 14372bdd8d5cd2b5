/**
 * The application's data may be vast, so it is not listed. A change that reaches into it is still noticed, and since
 * nothing knows how those files were, only the snapshot can take it back.
 */
import { linesOf, script } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import type { Effect } from '../shell/programs.js';
import { ANY } from '../shell/text.js';
import { uncovered } from './coverage.js';
import type { Wording } from './effects.js';
import type { Footprint } from './footprint.js';
import type { OtherDelta } from './record.js';

const LIST = script(import.meta.url, 'list-unlisted.sh');
const NOT_DATA =
  /^\/(?:etc|usr|s?bin|lib\w*|opt|boot|proc|sys|dev|run|tmp|var\/(?:log|run|cache|tmp|lib\/(?:dpkg|apt|rpm|dnf|aide)))(?:\/|$)/;

/** A search of every disk is slow, so one file of unknown name does not start it, and a path that is built does. */
const reachesFar = (effect: Effect): boolean => 'does' in effect && effect.does === 'set rights' && effect.path !== ANY;

/** What this change did, since `startedAt`, to files for which `isListed` is false. */
export async function unlistedChanges(
  guest: Guest,
  { startedAt, footprint, ...change }: Wording & { startedAt: number; footprint: Footprint },
  isListed: (path: string) => boolean,
  signal: AbortSignal,
): Promise<OtherDelta[]> {
  const named = [...footprint.paths].filter((path) => !NOT_DATA.test(path) && !isListed(path));
  const walks = uncovered(change).some(reachesFar);
  if (!walks && named.length === 0) return [];
  const args = [String(startedAt), walks ? 'all' : 'named', ...named];
  const { stdout, stopped } = await guest.run({ script: LIST, args, seconds: 600 }, signal);
  // A search that did not end has not shown that nothing changed.
  const changed = stopped
    ? ['/']
    : linesOf(stdout).filter((path) => !isListed(path) && footprint.has('rights', `file:${path}`));
  return [...new Set(changed)].map((path) => ({ resource: `unlisted:${path}`, before: 'not known', after: 'changed' }));
}
