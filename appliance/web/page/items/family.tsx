import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../../api.js';
import { STATUS_LABELS, px } from '../format.js';
import { Mark } from '../parts.js';
import type { Card, Zoom } from './layout.js';

interface Props {
  card: Card;
  zoom: Zoom;
  selected?: string;
  /** The item that the Tab key stops at. */
  stop?: string;
  /** The statuses when the graph appeared: only a later one is animated. */
  atFirst: Map<string, Status>;
  /** In a large graph, a card that is out of sight stays empty. */
  large: boolean;
}

export function Family({ card, zoom, selected, stop, atFirst, large }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [inSight, setInSight] = useState(card.y < 400);
  useEffect(() => {
    if (!large || !frame.current) return;
    const observer = new IntersectionObserver((seen) => setInSight(seen.at(-1)?.isIntersecting ?? true), {
      rootMargin: '200px',
    });
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [large]);

  const filled = !large || inSight || card.items.some(({ id }) => id === stop || id === selected);
  const fixed = card.items.filter((item) => item.status === 'fixed').length;
  const style = {
    translate: `${px(card.x)} ${px(card.y)}`,
    width: px(card.width),
    height: px(card.height),
    '--across': card.across,
    '--down': card.down,
  };
  return (
    <div ref={frame} class="family" role="group" aria-label={card.family} style={style}>
      <h3 title={card.family}>
        <span>{card.family}</span>
        <span class="muted">{`${fixed}/${card.items.length}`}</span>
      </h3>
      {filled &&
        card.items.map(({ id, name, title, status }) => (
          <button
            key={id}
            class="node"
            data-id={id}
            aria-label={`${name}: ${STATUS_LABELS[status]}`}
            aria-current={id === selected}
            tabindex={id === stop ? 0 : -1}
            title={zoom === 'Marks' ? undefined : `${name}\n${title}`}
          >
            <Mark key={large || status} status={status} moved={!large && atFirst.get(id) !== status} />
            {zoom !== 'Marks' && <span class="name">{name}</span>}
            {zoom === 'Titles' && <span class="muted">{title}</span>}
          </button>
        ))}
    </div>
  );
}
