/** What passed, and was then found open through no change of ours. */
import { type ItemRecord, type State, isOpen } from '../journal/state.js';
import { SEVERITIES } from '../skill.js';

/** Those that are not proven again yet, and those that came right since the latest run began. The worst come first. */
export function driftedIn({ items, run }: State): ItemRecord[] {
  const rank = ({ item, grade }: ItemRecord): number => 2 * SEVERITIES.indexOf(item.severity) + Number(!isOpen(grade));
  return [...items.values()]
    .filter(
      ({ listed, driftedAt, openSince, movedIn }) =>
        listed && driftedAt !== undefined && (openSince !== undefined || movedIn === (run?.id ?? 0)),
    )
    .sort((a, b) => rank(a) - rank(b));
}
