/**
 * The application's data may be vast, so it is not listed. A change that reaches into it is still noticed, and since
 * nothing knows how those files were, only the snapshot can take it back.
 */
import type { Change } from '../../../appliance/sdk.js';
import { linesOf, script } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import { uncovered } from './coverage.js';
import type { OtherDelta } from './record.js';
import { wordsOf } from './ownership.js';
import type { Effect } from '../shell/programs.js';
import { ANY, isLiteral } from '../shell/text.js';

const LIST = script(import.meta.url, 'list-unlisted.sh');
const NOT_DATA =
  /^\/(?:etc|usr|s?bin|lib\w*|opt|boot|proc|sys|dev|run|tmp|var\/(?:log|run|cache|tmp|lib\/(?:dpkg|apt|rpm|dnf|aide)))(?:\/|$)/;

const isData = (word: string): boolean => /^\/(?:$|[\w.-])/.test(word) && !NOT_DATA.test(word);

/** A search of every disk is slow, so one file of unknown name does not start it, and a path that is built does. */
const reachesFar = (effect: Effect): boolean => 'does' in effect && effect.does === 'set rights' && effect.path !== ANY;

/** What this change did, since `startedAt`, to files for which `isListed` is false. */
export async function unlistedChanges(
  guest: Guest,
  { startedAt, ...change }: Pick<Change, 'text'> & Partial<Change> & { startedAt: number },
  isListed: (path: string) => boolean,
  signal: AbortSignal,
): Promise<OtherDelta[]> {
  const effects = uncovered(change);
  const lines = linesOf(change.text).filter((line) => !line.startsWith('#'));
  // A program whose effect is not known may write any file that it is given.
  const paths = [
    ...lines.flatMap(wordsOf),
    ...effects.flatMap((one) => ('path' in one && isLiteral(one.path) ? one.path : [])),
  ];
  const named = [...new Set(paths)].filter((word) => isData(word) && /^\/.+\/./.test(word) && !isListed(word));
  const walks = effects.some(reachesFar);
  if (!walks && named.length === 0) return [];
  const args = [String(startedAt), walks ? 'all' : 'named', ...named];
  const { stdout, stopped } = await guest.run({ script: LIST, args, seconds: 600 }, signal);
  // A search that did not end has not shown that nothing changed.
  const changed = stopped ? ['/'] : linesOf(stdout).filter((path) => !isListed(path));
  return [...new Set(changed)].map((path) => ({ resource: `unlisted:${path}`, before: 'not known', after: 'changed' }));
}
