/** The morning view. */
import type { VNode } from 'preact';
import { number } from '../../../pages/format.js';
import { Panel } from '../../../pages/parts.js';
import { type RuleRow, type RunView, STATUSES } from '../../api.js';
import { exactTime, ownCounts } from '../format.js';
import { Graph } from '../items/graph.js';
import { useFirst } from '../more.js';
import { StatusLabel } from '../parts.js';
import { type Route, href } from '../route.js';
import { BeforeAndAfter } from './before-after.js';
import { Legend, Progress } from './progress.js';
import { Effort, Safeguards } from './safeguards.js';
import { Waits } from './waits.js';

/** With more items than this, names would push the rest of the morning off the screen. */
const MOST_NAMED = 30;

export function Overview({ run, route, rules }: { run: RunView; route: Route; rules: RuleRow[] }): VNode {
  // In the morning, what waits on the reader matters more than the graph.
  const over = Boolean(run.endedAt);
  const counts = ownCounts(run);
  return (
    <>
      <nav class="tiles" aria-label="Items by status">
        {STATUSES.map((status) => (
          <a key={status} class={counts[status] > 0 ? '' : 'none'} href={href({ view: 'items', status })}>
            <StatusLabel status={status} />
            <span>
              <strong>{number(counts[status])}</strong>
              {status === 'fixed' && run.fixedEarlier > 0 && (
                <span class="muted small"> and {number(run.fixedEarlier)} earlier</span>
              )}
            </span>
          </a>
        ))}
      </nav>
      <div class="columns">
        <div>
          <Panel title="Progress" aside={<Legend run={run} />}>
            <Progress run={run} />
          </Panel>
          {over && <Waits run={run} rules={rules} />}
          <Panel title="Task graph" aside={<a href={href({ view: 'items' })}>Search, zoom and replay</a>}>
            <Graph
              key={run.id}
              items={run.items}
              zoom={run.items.length > MOST_NAMED ? 'Marks' : 'Names'}
              selected={route.item}
              capped
            />
          </Panel>
          {!over && <Waits run={run} rules={[]} />}
          <Activity run={run} />
        </div>
        <div>
          <BeforeAndAfter run={run} />
          <Safeguards run={run} />
          <Effort run={run} />
        </div>
      </div>
    </>
  );
}

function Activity({ run }: { run: RunView }): VNode {
  const [shown, more] = useFirst(run.activity.toReversed(), 6);
  return (
    <Panel title="Latest activity" aside="Times are UTC">
      <ol class="activity">
        {shown.map(({ seq, at, text }) => (
          <li key={seq}>
            <time class="muted">{exactTime(at)}</time>
            <span class="clamp">{text}</span>
          </li>
        ))}
      </ol>
      {more}
    </Panel>
  );
}
