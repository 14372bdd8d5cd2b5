import type { Event } from '../../journal/events.js';
import type { State } from '../../journal/state.js';

const LONGEST = 200;

/** An event in one line, once it is folded. Bookkeeping has no line. */
export function wordingOf(event: Event, state: State): string {
  const [line = ''] = describe(event, state).split('\n', 1);
  return line.length > LONGEST ? `${line.slice(0, LONGEST)}…` : line;
}

function describe(event: Event, state: State): string {
  const name = (id: string): string => state.items.get(id)?.item.name ?? id;
  const named = (ids: string[]): string => (ids.length === 1 ? name(ids.join()) : `${ids.length} items`);
  const tried = (attempts: number[]): string => named(attempts.map((id) => state.attempts.get(id)?.item ?? ''));

  switch (event.type) {
    case 'run_started':
    case 'run_resumed': {
      const verb = event.type === 'run_started' ? 'started' : 'resumed';
      return `Run ${event.run} ${verb}${event.options.by ? ` by ${event.options.by}` : ''}`;
    }
    case 'run_refused':
      return `A run could not begin: ${event.reason}`;
    case 'run_ended':
      return `Run ended: ${event.reason || event.outcome}`;
    case 'surveyed':
      return `Checked all ${event.grading.grades.length} items`;
    case 'model_called':
      return `Asked the ${event.role} about ${name(event.item)}`;
    case 'plan_refused':
      return `Refused a plan for ${name(event.item)}: ${event.reason}`;
    case 'began':
      if (event.work === 'attempt') return `Trying ${tried(event.attempts)}`;
      return event.work === 'proof' ? 'Proving the changes' : `Began a ${event.work}`;
    case 'committed':
      return `Kept the change for ${tried(event.attempts)}`;
    case 'failed':
      return `${tried([event.attempt])} failed: ${event.reason}`;
    case 'reverted':
      return event.tier === 'checkpoint' ? 'Restored the checkpoint' : 'Took the change back';
    case 'split':
      return `Split the batch: ${event.reason}`;
    case 'restarted':
      return `Restarted the target: ${event.check.detail || event.check.status}`;
    case 'proof_ended':
      return 'The proof is over';
    case 'trouble_found':
      return 'The proof found trouble';
    case 'proof_deferred':
      return `Not proven yet: ${event.reason}`;
    case 'warned':
      return event.check.detail;
    case 'rehearsed':
      return `A rehearsal made change set ${event.set.id}`;
    case 'set_decided':
      if (event.approved === null) return `${event.by} withdrew the decision on ${named(event.items)}`;
      return `${event.by} ${event.approved ? 'approved' : 'rejected'} ${named(event.items)} of change set ${event.set}`;
    case 'withdrawn':
      return `${event.stay ? 'Could not withdraw' : 'Withdrew'} the change for ${tried(event.attempts)}`;
    case 'blocked':
      return `${event.items.length > 0 ? named(event.items) : (event.blocker.level ?? 'Held')}: ${event.blocker.reason}`;
    case 'unblocked':
    case 'woken':
      return event.reason;
    case 'outage':
      return `${event.service} is not available: ${event.message}`;
    case 'answered':
      return `The answers were changed by ${event.by}`;
    case 'reopened':
      return `${event.by} reopened ${name(event.item)}`;
    case 'approved':
    case 'rejected':
      return `${event.by} ${event.type} the plan for ${name(event.item)}`;
    case 'approval_withdrawn':
      return `${event.by} withdrew the approval of the plan for ${name(event.item)}`;
    case 'lifted':
      return `${event.by} lifted ${event.key}`;
    case 'lesson_retired':
      return `${event.by} retired lesson ${event.lesson}`;
    case 'fix_retired':
      return `${event.by} retired the proven fix for ${name(event.item)}`;
    case 'stop_requested':
      return `${event.by} asked the run to stop`;
    case 'rolled_back':
      return `${event.by} rolled run ${event.run} back`;
    case 'scans_deleted':
      return `${event.by} pruned ${event.digests.length} old scans`;
    case 'restored':
      return `${event.by} restored the journal from a backup`;
    case 'abandoned':
      return event.reason;
    default:
      return '';
  }
}
