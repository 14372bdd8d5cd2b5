import type { VNode } from 'preact';
import { ORIGINS, number } from '../../../pages/format.js';
import { Definitions, Panel } from '../../../pages/parts.js';
import { scoreOf } from '../../../pages/score.js';
import { ScoreCard } from '../../../pages/standing.js';
import type { RunView } from '../../api.js';

export function BeforeAndAfter({ run }: { run: RunView }): VNode {
  const fixed = run.items.filter((item) => item.status === 'fixed' && !item.earlier);
  const after = run.now ?? run.after;
  const latest = after ?? run.before;
  const counts = [
    ...Object.entries(ORIGINS).map(
      ([origin, label]) => [label, fixed.filter((item) => item.origin === origin).length] as const,
    ),
    ['Fixed in earlier runs', run.fixedEarlier],
    ['Came to apply during the run', run.lateFindings],
    [run.after ? 'Not applicable' : 'Not applicable at first', latest?.not_applicable],
    ['Not checked', latest?.not_checked],
  ] as const;
  return (
    <Panel title="Before and after" aside="The scanner’s checks">
      <div class="pair">
        <ScoreCard label="Before" score={run.before ? scoreOf(run.before) : undefined} />
        <ScoreCard label={run.now ? 'Now' : 'After'} score={after ? scoreOf(after) : undefined} />
      </div>
      <Definitions figures of={counts.map(([label, count]) => [label, count && number(count)])} />
    </Panel>
  );
}
