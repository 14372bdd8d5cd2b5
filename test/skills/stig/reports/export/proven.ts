import { collect } from '../../../../../appliance/changes/collect.js';
import { emptyState } from '../../../../../appliance/journal/state.js';
import { compose } from '../../../../../skills/stig/reports/export/compose.js';

/** The export of a journal in which each of these changes was proven, for a rule of its own. */
export function exportOf(changes, { subject, blobs = undefined, site = {} }) {
  const state = { ...emptyState(), run: { proofs: [], id: 1, subject } };
  for (const [at, { item: given, body, origin = 'upstream', applied = {} }] of changes.entries()) {
    const item = { id: `r${at}`, name: `r${at}`, facts: {}, ...given };
    const attempt = {
      ...{ attempt: at + 1, item: item.id, origin, outcome: 'proven', appliedSeq: at, digest: String(at) },
      ...{
        change: { text: '', body },
        applied: { resources: ['file:/x'], ...applied },
        proof: { survey: { subject } },
      },
    };
    state.attempts.set(attempt.attempt, attempt);
    state.items.set(item.id, { item, state: 'FIXED', grade: { verdict: 'pass' }, attempts: [attempt] });
  }
  return compose(collect(1, state, {}), { state, blobs }, site);
}
