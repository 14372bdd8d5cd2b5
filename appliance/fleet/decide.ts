import { Refusal, messageOf } from '../errors.js';
import type { Event } from '../journal/events.js';
import { Journal } from '../journal/store.js';
import { withdrawApproval } from '../loop/operations.js';
import { using } from '../support/using.js';
import type { Member } from './fleet.js';
import { type Choice, type Wait, approvalsOf, eventsOf } from './waits.js';

export interface Ruling {
  decision: string;
  choice: Choice;
  reason?: string;
}

export type Decider = Pick<Member, 'name' | 'card'> & { home: string };

function waitsFor({ card }: Decider, { decision, choice }: Ruling): Wait[] {
  return card?.[choice === 'withdraw' ? 'approved' : 'waits'].filter((wait) => wait.decision === decision) ?? [];
}

/** False where the target no longer waits for it. */
function rule(journal: Journal, { decision, choice, reason }: Ruling, by: string): boolean {
  if (choice === 'withdraw') {
    const meant = [...approvalsOf(journal.state)].filter(([, wait]) => wait.decision === decision);
    return meant.map(([item]) => withdrawApproval(journal, item, by)).length > 0;
  }
  let events: Event[] = [];
  journal.update((state) => (events = eventsOf(state, decision, choice, by, reason)));
  return events.length > 0;
}

/** Journals one decision on every target that waits for it, and returns their names. */
export function decideOnce(members: Decider[], ruling: Ruling, by: string): string[] {
  const { decision, choice } = ruling;
  const [wait] = members.flatMap((member) => waitsFor(member, ruling));
  if (!wait && choice === 'withdraw')
    throw new Refusal(`No target has an approval ${decision} that is still to be applied.`, '`undo` takes a fix back.');
  if (!wait)
    throw new Refusal(`No target waits for the decision ${decision}.`, '`status --all` lists those that are open.');
  if (wait.choices.includes(choice)) return journalRuling(members, ruling, by);
  const cure = wait.choices.length > 0 ? `Use ${wait.choices.join(' or ')}.` : `${wait.wake}.`;
  throw new Refusal(`The decision ${decision} is nothing to ${choice}.`, cure);
}

export function journalRuling(members: Decider[], ruling: Ruling, by: string): string[] {
  const [decided, failures]: [string[], string[]] = [[], []];
  for (const { name, home } of members.filter((member) => waitsFor(member, ruling).length > 0)) {
    try {
      if (using(new Journal(home), (journal) => rule(journal, ruling, by))) decided.push(name);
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
