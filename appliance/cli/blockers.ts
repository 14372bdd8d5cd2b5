import type { Command } from 'commander';
import type { BlockerRecord, State } from '../journal/state.js';
import type { TargetStanding } from '../standing/standing.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { report } from './output.js';
import { standingNow } from './target.js';
import { clockTime } from '../support/words.js';

export type BlockerView = Omit<BlockerRecord, 'items'> & { items: string[] };

export function blockersOf(state: State): BlockerView[] {
  return [...state.blockers.values()].map((blocker) => ({ ...blocker, items: [...blocker.items] }));
}

export const UNANSWERED = 'answers';

/** No run waits for these, so the journal holds no blocker for them. */
export function answersAwaited({ rules, scannedAt }: TargetStanding): BlockerView[] {
  const waiting = rules.filter(({ status }) => status === 'not_reviewed');
  if (waiting.length === 0) return [];
  return [
    {
      ...{ key: UNANSWERED, kind: 'obstacle', scope: 'item', state: 'WAITING_FOR_OPERATOR', owner: 'operator' },
      ...{
        since: scannedAt ?? 0,
        run: 0,
        count: 1,
        items: [...new Set(waiting.flatMap(({ items }) => items.map(({ id }) => id)))],
      },
      reason: `A person must answer ${count(waiting.length, 'rule')}, which no scanner can decide`,
      wake: '`answers` lists them, `explain` shows the evidence for one, and `answer` gives its status',
    },
  ];
}

function blockerText(blocker: BlockerView, state: State): string {
  const names = blocker.items.map((id) => state.items.get(id)?.item.name ?? id);
  return [
    `${blocker.level ?? blocker.state}  ${blocker.key}  (since ${clockTime(blocker.since)})`,
    `  Owner:  ${blocker.owner}`,
    `  Reason: ${oneLine(blocker.reason)}`,
    `  Wakes:  ${oneLine(blocker.wake)}`,
    ...(names.length > 0 ? [`  Items:  ${names.join(', ')}`] : []),
  ].join('\n');
}

/** Once a failed item waits for someone, that blocker tells of the failure, and the warning would only repeat it. */
export function blockersText(blockers: BlockerView[], state: State): string {
  const news = blockers.filter(({ level, about }) => level !== 'WARNING' || !state.items.get(about ?? '')?.blocker);
  return news.map((blocker) => blockerText(blocker, state)).join('\n\n') || 'Nothing is blocked.';
}

export function registerBlockers(program: Command, host: Host): void {
  reporting(program, 'blockers', 'list what is blocked, who owns it and what wakes it').action(
    async (options: Reporting) => {
      const target = await host.target();
      const state = await target.readState();
      const blockers = [...blockersOf(state), ...answersAwaited(standingNow(target, state))];
      report(options, { blockers }, () => blockersText(blockers, state));
    },
  );
}
