// Generates a journal of any size for the benchmarks of the dashboard and the fleet. Its events are made up, and only their number counts.
import { NOTHING_LEFT } from '../../dist/appliance/journal/events.js';
import { Journal } from '../../dist/appliance/journal/store.js';
import { defaultLimits } from '../../dist/appliance/limits.js';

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
    aliases: [`STIG-${index}`, `V-${index}`, `SV-${index}r1_rule`],
    revision: '1',
    stage: 0,
    conflicts: [],
    facts: {
      CCI: ['CCI-000366', 'CCI-000044'],
      'NIST 800-53': ['CM-6 b', 'AC-7 a'],
      SRG: ['SRG-OS-000480-GPOS-00227'],
    },
  };
}

function* attemptEvents(attempt, item, good, script = '') {
  const change = { text: `set ${item} ${attempt}${script}`, body: `${attempt}${script}` };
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

const stays = (index) => index % 9 === 0;

function surveyOf(items, purpose, passes) {
  const grades = items.map(({ id }, index) => gradeOf(id, passes(index) ? 'pass' : 'fail'));
  return { type: 'surveyed', purpose, subject, grading: gradingOf(items, grades) };
}

function blockedEvent(id, index) {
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
  return { type: 'blocked', blocker, items: [id] };
}

function proofEvents(items, checkpoint) {
  return [
    { type: 'began', work: 'proof', attempts: [] },
    surveyOf(items, 'proof', (index) => !stays(index)),
    { type: 'proof_ended', checkpoint },
  ];
}

const ENDED = { type: 'run_ended', outcome: 'complete', reason: NOTHING_LEFT };

/** A run each night up to today. The first fixes all but every ninth item, each by a script of 2 kB, and on every fifth night one has drifted. */
export function generateNights(folder, itemCount, nights) {
  let [now, attempts] = [0, 0];
  const journal = new Journal(folder, { clock: { now: () => now } });
  const items = Array.from({ length: itemCount }, (_, index) => itemOf(index));
  const script = '\n# A line of a fix, of about the usual length.'.repeat(45);
  for (let run = 1; run <= nights; run++) {
    now = Date.now() - (nights - run + 0.5) * 86_400_000;
    const fails = (index) => run === 1 || stays(index) || (run % 5 === 0 && index === (run / 5) % itemCount);
    const fixed = items.filter((_, index) => fails(index) && !stays(index));
    journal.append(
      { type: 'run_started', run, options: {}, subject, limits: defaultLimits },
      surveyOf(items, 'opening', (index) => !fails(index)),
      ...(run === 1 ? items.flatMap(({ id }, index) => (stays(index) ? blockedEvent(id, index) : [])) : []),
      ...(fixed.length > 0 ? [{ type: 'checkpointed', checkpoint: `before${run}` }] : []),
      ...fixed.flatMap(({ id }) => [...attemptEvents(++attempts, id, true, script)]),
      ...(fixed.length > 0 ? proofEvents(items, `after${run}`) : []),
      { type: 'pruned', checkpoints: [...journal.state.savedAt.keys()] },
      ENDED,
    );
  }
  journal.close();
}

/** One finished run with at least this many events. Every ninth item stays open. */
export function generateJournal(folder, itemCount, eventCount) {
  let now = Date.now() - 8 * 3_600_000;
  const journal = new Journal(folder, { clock: { now: () => (now += (7 * 3_600_000) / itemCount) } });
  const items = Array.from({ length: itemCount }, (_, index) => itemOf(index));
  journal.append(
    { type: 'run_started', run: 1, options: {}, subject, limits: defaultLimits },
    surveyOf(items, 'opening', () => false),
    { type: 'checkpointed', checkpoint: 'c0' },
  );
  const tries = Math.ceil((eventCount / itemCount + 1) / 7);
  for (const [index, { id }] of items.entries()) {
    const events = Array.from({ length: tries }, (_, nth) => [
      ...attemptEvents(index * tries + nth + 1, id, nth === tries - 1 && !stays(index)),
    ]).flat();
    journal.append(...events, ...(stays(index) ? [blockedEvent(id, index)] : []));
  }
  journal.append(...proofEvents(items, 'proven'), ENDED);
  journal.close();
  return journal.state.seq;
}
