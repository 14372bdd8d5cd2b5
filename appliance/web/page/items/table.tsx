import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { ORIGINS, capital } from '../../../pages/format.js';
import { Table } from '../../../pages/parts.js';
import { type ItemView, SEVERITIES } from '../../api.js';
import { useFirst } from '../more.js';
import { ItemLink, StatusLabel } from '../parts.js';
import { alphabet } from './layout.js';

const URGENCY = ['active', 'escalated', 'blocked', 'queued', 'proof', 'fixed', 'skipped'];

const KEYS = {
  Status: (item: ItemView) => String(URGENCY.indexOf(item.status)),
  Item: (item: ItemView) => item.name,
  Severity: (item: ItemView) => String(SEVERITIES.indexOf(item.severity)),
  Family: (item: ItemView) => item.family,
  Attempts: (item: ItemView) => String(item.attempts),
  Outcome: (item: ItemView) => item.origin ?? item.reason,
};
type Column = keyof typeof KEYS;

/** In a replay only the status is that of the moment shown, so attempts and outcomes are left out. */
export function ItemTable(props: { items: ItemView[]; selected?: string; replaying: boolean }): VNode {
  const { items, replaying } = props;
  const [{ by, sign }, setOrder] = useState<{ by: Column; sign: number }>({ by: 'Status', sign: 1 });
  const sorted = useMemo(
    () =>
      items.toSorted((a, b) => sign * alphabet.compare(KEYS[by](a), KEYS[by](b)) || alphabet.compare(a.name, b.name)),
    [items, by, sign],
  );
  const [shown, more] = useFirst(sorted, 200, 500);
  const heads = (Object.keys(KEYS) as Column[]).slice(0, replaying ? 4 : undefined).map((column) => (
    <button key={column} class="sort" onClick={() => setOrder({ by: column, sign: column === by ? -sign : 1 })}>
      {column} {column === by && (sign > 0 ? '↑' : '↓')}
    </button>
  ));
  if (items.length === 0) return <p class="empty">No items to show.</p>;
  return (
    <>
      <Table heads={heads}>
        {shown.map((item) => (
          <tr key={item.id} aria-current={item.id === props.selected}>
            <td>
              <StatusLabel status={item.status} />
            </td>
            <td class="wide">
              <ItemLink item={item} />
              <div class="muted">{item.title}</div>
            </td>
            <td class="nowrap">{capital(item.severity)}</td>
            <td class="nowrap">{item.family}</td>
            {!replaying && <td>{item.attempts}</td>}
            {!replaying && (
              <td class="wide">
                <span class="clamp">{item.origin && !item.owner ? ORIGINS[item.origin] : item.reason}</span>
              </td>
            )}
          </tr>
        ))}
      </Table>
      {more}
    </>
  );
}
