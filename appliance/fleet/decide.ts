import { Refusal, messageOf } from '../errors.js';
import type { Event } from '../journal/events.js';
import { Journal } from '../journal/store.js';
import { using } from '../support/using.js';
import type { Member } from './fleet.js';
import { type Choice, eventsOf } from './waits.js';

export interface Ruling {
  decision: string;
  choice: Choice;
  reason?: string;
}

export type Decider = Pick<Member, 'name' | 'card'> & { home: string };

/** Journals one decision on every target that waits for it, and returns their names. */
export function decideOnce(members: Decider[], ruling: Ruling, by: string): string[] {
  const { decision, choice } = ruling;
  const wait = members.flatMap(({ card }) => card?.waits ?? []).find((one) => one.decision === decision);
  if (!wait)
    throw new Refusal(`No target waits for the decision ${decision}.`, '`status --all` lists those that are open.');
  if (wait.choices.includes(choice)) return journalRuling(members, ruling, by);
  const cure = wait.choices.length > 0 ? `Use ${wait.choices.join(' or ')}.` : `${wait.wake}.`;
  throw new Refusal(`The decision ${decision} is nothing to ${choice}.`, cure);
}

export function journalRuling(members: Decider[], { decision, choice, reason }: Ruling, by: string): string[] {
  const [decided, failures]: [string[], string[]] = [[], []];
  for (const { name, home } of members.filter(({ card }) => card?.waits.some((wait) => wait.decision === decision))) {
    try {
      let events: Event[] = [];
      using(new Journal(home), (journal) =>
        journal.update((state) => (events = eventsOf(state, decision, choice, by, reason))),
      );
      if (events.length > 0) decided.push(name);
    } catch (error) {
      failures.push(`${name}: ${messageOf(error)}`);
    }
  }
  if (failures.length === 0) return decided;
  throw new Refusal(
    `It is decided for ${decided.join(', ') || 'no target'}, and not for ${failures.join('; ')}`,
    'Remove the cause, and decide again for the rest.',
  );
}
