// Generates a journal of any size for the dashboard's benchmark. Its events are made up, and only their number counts.
import { Journal } from '../dist/appliance/journal/store.js';
import { defaultLimits } from '../dist/appliance/loop/limits.js';

const subject = { label: 'generated', environment: 'generated', facts: {} };
const gradeOf = (item, verdict) => ({
  item,
  verdict,
  unmet: verdict === 'fail' ? ['It is not set'] : [],
  basis: 'a generator',
});
const gradingOf = (items, grades) => ({ items, grades, artifacts: {} });

function itemOf(index) {
  const id = `generated_item_with_a_long_name_${index}`;
  const requires = index % 25 === 24 ? [`generated_item_with_a_long_name_${index - 20}`] : [];
  const family = `family ${Math.floor(Math.sqrt((index * 37) % 997))}`;
  const severity = ['high', 'medium', 'low'][index % 3];
  const title = `Generated item ${index} must be set as its check demands`;
  return {
    id,
    name: id,
    title,
    family,
    severity,
    requires,
    aliases: [],
    revision: '1',
    stage: 0,
    conflicts: [],
    facts: {},
  };
}

function* attemptEvents(attempt, item, good) {
  const change = { text: `set ${item} ${attempt}`, body: attempt };
  const effects = [{ resource: item, summary: 'changed', diff: '@@ -1 +1 @@\n-before\n+after\n' }];
  const grading = gradingOf([], [gradeOf(item, good ? 'pass' : 'fail')]);
  yield { type: 'proposed', attempt, item, origin: 'upstream', change, basis: 0 };
  yield { type: 'began', work: 'attempt', attempts: [attempt] };
  yield { type: 'applied', attempt, applied: { status: 'ok', output: 'done', resources: [item], effects } };
  yield { type: 'graded', grading };
  yield { type: 'spent', phase: 'apply', ms: 500 };
  if (good) return yield { type: 'committed', attempts: [attempt], checkpoint: `c${attempt}`, grading };
  yield { type: 'reverted', tier: 'undo', checkpoint: 'c0' };
  yield { type: 'failed', attempt, triage: 'evaluator_gap', reason: 'It is not set' };
}

/** One finished run with at least this many events. Every ninth item stays open. */
export function generateJournal(folder, itemCount, eventCount) {
  let now = Date.now() - 8 * 3_600_000;
  const journal = new Journal(folder, { clock: { now: () => (now += (7 * 3_600_000) / itemCount) } });
  const items = Array.from({ length: itemCount }, (_, index) => itemOf(index));
  const stays = (index) => index % 9 === 0;
  const survey = (purpose, passes) => {
    const grades = items.map(({ id }, index) => gradeOf(id, passes(index) ? 'pass' : 'fail'));
    return { type: 'surveyed', purpose, subject, grading: gradingOf(items, grades) };
  };
  journal.append(
    { type: 'run_started', run: 1, options: {}, subject, limits: defaultLimits },
    survey('opening', () => false),
    { type: 'checkpointed', checkpoint: 'c0' },
  );
  const tries = Math.ceil((eventCount / itemCount + 1) / 7);
  for (const [index, { id }] of items.entries()) {
    const events = Array.from({ length: tries }, (_, nth) => [
      ...attemptEvents(index * tries + nth + 1, id, nth === tries - 1 && !stays(index)),
    ]).flat();
    const state = index % 2 ? 'WAITING_FOR_OPERATOR' : 'BLOCKED_EXTERNAL';
    const blocker = {
      key: id,
      kind: 'dead_letter',
      scope: 'item',
      state,
      owner: 'operator',
      reason: 'Spent',
      wake: 'Reopen it',
    };
    journal.append(...events, ...(stays(index) ? [{ type: 'blocked', blocker, items: [id] }] : []));
  }
  journal.append(
    { type: 'began', work: 'proof', attempts: [] },
    survey('proof', (index) => !stays(index)),
    { type: 'proof_ended', checkpoint: 'proven' },
    { type: 'run_ended', outcome: 'complete', reason: 'Done' },
  );
  journal.close();
  return journal.state.seq;
}
