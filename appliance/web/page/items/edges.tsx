import type { VNode } from 'preact';
import type { Edge, ItemView } from '../../api.js';
import type { Layout, Point } from './layout.js';

export const EDGE_LABELS: Record<Edge['kind'], string> = {
  requires: 'Needs first',
  conflicts: 'Conflicts with',
  harmed_by: 'Broken by a fix for',
};

/** With more edges than this, only those of the item in hand are drawn: the rest would be a fog. */
const MOST_EDGES = 400;
const FEW_EDGES = 12;
const CLEARANCE = 9;

/** An arc from the rim of one mark to the rim of another. */
function arc(from: Point, to: Point): string {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  const bow = (Math.min(40, 12 + length / 8) / length) * (dy < 0 ? -1 : 1);
  const bend = { x: from.x + dx / 2 - dy * bow, y: from.y + dy / 2 + dx * bow };
  const rim = ({ x, y }: Point): string => {
    const share = CLEARANCE / Math.hypot(bend.x - x, bend.y - y);
    return `${x + (bend.x - x) * share} ${y + (bend.y - y) * share}`;
  };
  return `M${rim(from)}Q${bend.x} ${bend.y} ${rim(to)}`;
}

/** Arrows run from cause to effect: from a prerequisite to what needs it, from a fix to what it broke. */
export function Edges({ items, layout, inHand }: { items: ItemView[]; layout: Layout; inHand?: string }): VNode {
  const named = items.flatMap(({ id, edges: own }) =>
    own.flatMap(({ to, kind }) => {
      const [start, end] = [layout.places.get(to), layout.places.get(id)];
      const lit = inHand === id || inHand === to;
      // Both sides name a conflict, and it is drawn once.
      const key = [kind, ...(kind === 'conflicts' ? [id, to].sort() : [id, to])].join(' ');
      return start && end && to !== id ? { key, kind, start, end, lit } : [];
    }),
  );
  const edges = [...new Map(named.map((edge) => [edge.key, edge])).values()];
  return (
    <svg class="edges" style={{ '--ink': edges.length > FEW_EDGES ? 0.2 : 0.6 }} aria-hidden="true">
      <marker id="arrow" viewBox="0 0 6 6" refX="5" refY="3" markerWidth="5" markerHeight="5" orient="auto">
        <path d="M0 0 6 3 0 6z" />
      </marker>
      {edges
        .filter(({ lit }) => lit || edges.length <= MOST_EDGES)
        .map(({ key, kind, start, end, lit }) => (
          <path
            key={key}
            class={`edge ${kind}${lit ? ' lit' : ''}`}
            d={arc(start, end)}
            marker-end={kind === 'conflicts' ? undefined : 'url(#arrow)'}
          />
        ))}
    </svg>
  );
}

export function EdgeLegend(): VNode {
  return (
    <span class="legend">
      {Object.entries(EDGE_LABELS).map(([kind, label]) => (
        <span key={kind}>
          <svg width="22" height="8" aria-hidden="true">
            <path class={`edge lit ${kind}`} d="M0 4h22" />
          </svg>
          {label}
        </span>
      ))}
    </span>
  );
}
