import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { number, percent } from '../../../pages/format.js';
import { type RunView, STATUSES } from '../../api.js';
import { useDesk } from '../desk.js';
import { STATUS_LABELS, exactTime, time, total } from '../format.js';
import { Mark } from '../parts.js';

const SIZE = 1000;
const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function Legend({ run }: { run: RunView }): VNode {
  const seen = STATUSES.filter((status) => run.progress.some(({ counts }) => counts[status] > 0));
  return (
    <span class="facts small legend">
      {seen.map((status) => (
        <span key={status}>
          <svg viewBox="0 0 1 1" aria-hidden="true">
            <path class={status} d="M0 0h1v1h-1z" />
          </svg>
          {STATUS_LABELS[status]}
        </span>
      ))}
    </span>
  );
}

/** Stacked steps: between two entries of the journal, nothing moves. */
export function Progress({ run }: { run: RunView }): VNode {
  const [pointer, setPointer] = useState<number>();
  const { target } = useDesk();
  const { progress, startedAt } = run;
  const all = total(run.counts);
  if (all === 0) return <p class="empty">No findings so far.</p>;
  const end = run.endedAt ?? Math.max(progress.at(-1)?.at ?? 0, target.running ? Date.now() : 0);
  const span = Math.max(1000, end - startedAt);
  const clock = span < 10 * 60_000 ? exactTime : time;

  const area = (layers: number): string => {
    const steps = progress.map(({ at, counts }) => {
      const height = STATUSES.slice(0, layers).reduce((sum, status) => sum + counts[status], 0);
      return `H${(SIZE * (at - startedAt)) / span}V${SIZE - (SIZE * height) / all}`;
    });
    return `M0 ${SIZE}${steps.join('')}H${SIZE}V${SIZE}z`;
  };
  const pointed = pointer === undefined ? undefined : progress.findLast(({ at }) => at <= startedAt + pointer * span);

  return (
    <div class="chart">
      <div class="y" aria-hidden="true">
        <span>{number(all)}</span>
        <span>0</span>
      </div>
      <div
        class="plot"
        onPointerMove={(event) => setPointer(event.offsetX / event.currentTarget.clientWidth)}
        onPointerLeave={() => setPointer(undefined)}
      >
        <svg viewBox={`0 0 ${SIZE} ${SIZE}`} preserveAspectRatio="none" role="img">
          <title>{`Findings by status from ${clock(startedAt)} to ${clock(startedAt + span)}`}</title>
          {STATUSES.map((status, layer) => <path key={status} class={status} d={area(layer + 1)} />).toReversed()}
        </svg>
        {pointed && pointer !== undefined && (
          <div class={pointer > 0.6 ? 'cursor late' : 'cursor'} style={{ left: percent(pointer, 1) }}>
            <div class="tip">
              <strong>{clock(startedAt + pointer * span)}</strong>
              {STATUSES.filter((status) => pointed.counts[status] > 0).map((status) => (
                <span key={status} class="status">
                  <Mark status={status} />
                  {number(pointed.counts[status])} {STATUS_LABELS[status].toLowerCase()}
                </span>
              ))}
            </div>
          </div>
        )}
      </div>
      <div class="x" aria-hidden="true">
        {TICKS.map((share) => (
          <span key={share}>{clock(startedAt + share * span)}</span>
        ))}
      </div>
    </div>
  );
}
