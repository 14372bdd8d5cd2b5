import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ItemView } from '../../api.js';
import { px } from '../format.js';
import { StatusLabel } from '../parts.js';
import { go } from '../route.js';
import { Edges } from './edges.js';
import { Family } from './family.js';
import { type Point, type Zoom, familiesOf, layOut, neighbour } from './layout.js';

const WAYS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const LARGE = 1000;
const TIP_WIDTH = 320;
const SETTLE_MS = 350;

const idAt = (event: Event): string | undefined => (event.target as Element).closest<HTMLElement>('.node')?.dataset.id;

/** One stop for the Tab key; the arrow keys move within it. `capped` scrolls it where it would be tall. */
export function Graph(props: { items: ItemView[]; zoom: Zoom; selected?: string; capped?: boolean }): VNode {
  const { items, zoom, selected } = props;
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<string>();
  const [cursor, setCursor] = useState<string>();
  const [atFirst] = useState(() => new Map(items.map((item) => [item.id, item.status])));

  useLayoutEffect(() => {
    const measure = (): void => setWidth(frame.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, []);

  const families = useMemo(() => familiesOf(items), [items]);
  const layout = useMemo(() => layOut(width > 0 ? families : [], width, zoom), [families, width, zoom]);
  const stop = [cursor, selected].find((id) => layout.places.has(id ?? '')) ?? layout.cards[0]?.items[0]?.id;
  const large = items.length > LARGE;
  const cards = useMemo(
    () => layout.cards.map((card) => <Family key={card.family} {...{ card, zoom, selected, stop, atFirst, large }} />),
    [layout, selected, stop],
  );

  // The post-mortem narrows the graph, which can carry its item out of sight.
  useEffect(() => {
    const reveal = (): void =>
      frame.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    const timer = window.setTimeout(reveal, SETTLE_MS);
    return () => window.clearTimeout(timer);
  }, [selected, zoom]);

  function step(event: KeyboardEvent): void {
    const [way, from] = [WAYS[event.key], layout.places.get(idAt(event) ?? '')];
    if (!way || !from || event.altKey) return;
    event.preventDefault();
    const next = neighbour(layout, from, way);
    if (!next) return;
    const focus = (): void => frame.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(next)}"]`)?.focus();
    focus();
    // Its card may be empty until the cursor has moved there.
    setCursor(next);
    if (large) requestAnimationFrame(focus);
  }

  const tip = zoom === 'Marks' ? items.find((item) => item.id === pointed) : undefined;
  const place = layout.places.get(pointed ?? '');
  return (
    <div class={props.capped && layout.height > 560 ? 'capped' : ''}>
      {items.length === 0 && <p class="empty">No items to show.</p>}
      <div
        ref={frame}
        class={`graph ${zoom.toLowerCase()} ${large ? 'large' : ''}`}
        style={{ height: px(layout.height), '--row': px(layout.rowHeight) }}
        onClick={(event) => idAt(event) && go({ item: idAt(event) })}
        onKeyDown={step}
        onPointerOver={(event) => setPointed(idAt(event))}
        onPointerLeave={() => setPointed(undefined)}
        onFocusIn={(event) => [setPointed, setCursor].forEach((set) => set(idAt(event)))}
        onFocusOut={() => setPointed(undefined)}
      >
        {cards}
        <Edges layout={layout} inHand={pointed ?? selected} />
        {tip && place && (
          <div
            class="tip"
            style={{ top: px(place.y + 14), left: px(Math.max(0, Math.min(place.x, width - TIP_WIDTH))) }}
          >
            <span class="name">{tip.name}</span>
            <span>{tip.title}</span>
            <StatusLabel status={tip.status} />
          </div>
        )}
      </div>
    </div>
  );
}
