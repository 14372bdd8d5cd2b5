import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { number } from '../../pages/format.js';

/** The start of a long list, and the button that shows more of it. */
export function useFirst<Row>(rows: Row[], first: number, step = 200): [Row[], VNode | false] {
  const [shown, setShown] = useState(first);
  const left = rows.length - shown;
  return [
    rows.slice(0, shown),
    left > 0 && (
      <button class="more" onClick={() => setShown(shown + step)}>
        Show {number(Math.min(left, step))} more{left > step && ` of ${number(left)}`}
      </button>
    ),
  ];
}
