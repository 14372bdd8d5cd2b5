import type { VNode } from 'preact';
import type { RunView, Tally } from '../../api.js';
import { ORIGIN_LABELS, number } from '../format.js';
import { Bar, Panel } from '../parts.js';

/** What does not apply, or is not checked, counts neither for nor against. */
function Score({ label, tally }: { label: string; tally: Tally | null }): VNode {
  const [pass, open] = tally ? [tally.pass, tally.fail + tally.pending + tally.inconclusive] : [0, 0];
  return (
    <div class="score">
      <span class="muted">{label}</span>
      <strong>{pass + open > 0 ? `${Math.floor((100 * pass) / (pass + open))}%` : '–'}</strong>
      <Bar parts={[['fixed', pass]]} whole={pass + open} />
      <span class="muted small">{tally ? `${number(pass)} pass, ${number(open)} do not` : 'Not checked yet'}</span>
    </div>
  );
}

export function BeforeAndAfter({ run }: { run: RunView }): VNode {
  const fixed = run.items.filter((item) => item.status === 'fixed' && !item.earlier);
  const origins = Object.entries(ORIGIN_LABELS)
    .map(([origin, label]) => ({ label, count: fixed.filter((item) => item.origin === origin).length }))
    .filter(({ count }) => count > 0);
  const latest = run.now ?? run.after ?? run.before;
  const rest = [
    ...origins,
    { label: 'Fixed in earlier runs', count: run.fixedEarlier },
    { label: 'Came to apply during the run', count: run.lateFindings },
    { label: run.after ? 'Not applicable' : 'Not applicable at first', count: latest?.not_applicable ?? 0 },
    { label: 'Not checked', count: latest?.not_checked ?? 0 },
  ];
  return (
    <Panel title="Before and after" aside="The scanner’s checks">
      <div class="pair">
        <Score label="Before" tally={run.before} />
        <Score label={run.now ? 'Now' : 'After'} tally={run.now ?? run.after} />
      </div>
      <dl class="figures">
        {rest.map(
          ({ label, count }) =>
            count > 0 && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{number(count)}</dd>
              </div>
            ),
        )}
      </dl>
    </Panel>
  );
}
