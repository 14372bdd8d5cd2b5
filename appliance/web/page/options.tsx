import type { VNode } from 'preact';
import { number } from '../../pages/format.js';
import type { OptionsView } from '../api.js';
import { dateTime } from './format.js';

const MOST_NAMED = 6;
const HELD = { none: '', model: 'A model’s plans wait for approval', all: 'Every change waits for approval' };

function scopeOf({ only, severities, changeSet }: OptionsView): string {
  const more = only.length - MOST_NAMED;
  const limits = [
    changeSet !== null && `change set ${changeSet}`,
    severities.length > 0 && `${severities.join(' or ')} severity`,
    only.length > 0 && only.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${number(more)} more` : ''),
  ].filter(Boolean);
  return limits.length > 0 ? `Only ${limits.join(', and of that only ')}` : 'Every finding';
}

/** The form that starts a run and the run's page say this in the same words. */
export function Options({ options }: { options: OptionsView }): VNode {
  const { until, noModel, noUpstream, noMemory, approval, changeSet } = options;
  const rungs = [
    noModel && 'Without the model',
    noUpstream && 'Without the content’s own fixes',
    noMemory && 'Without lessons and proven fixes',
  ];
  const facts = [
    until ? `Deadline ${dateTime(until)}` : 'No deadline',
    ...(changeSet === null ? rungs : []),
    HELD[approval],
  ];
  return (
    <p class="facts" role="note" aria-label="Options that apply">
      <span title={options.only.join(', ')}>{scopeOf(options)}</span>
      {facts.map((fact) => fact && <span key={fact}>{fact}</span>)}
    </p>
  );
}
