/** The small pieces that only the dashboard has. Those that the files have too are in appliance/pages. */
import type { VNode } from 'preact';
import { Bar, Notice } from '../../pages/parts.js';
import { capital } from '../../pages/format.js';
import { type Counts, type ItemView, STATUSES, type Status } from '../api.js';
import { STATUS_LABELS, total } from './format.js';
import { type Route, amend, go, href } from './route.js';

const DISC = 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13z';
const TICK = 'm5.2 8.2 2 2 3.7-4.2';

/** Each status has an outline and a sign of its own, so that none depends on colour. */
const SHAPES: Record<Status, [outline: string, sign: string]> = {
  fixed: [DISC, TICK],
  proof: [DISC, TICK],
  active: [DISC, 'M8 4.2A3.8 3.8 0 1 1 4.2 8'],
  blocked: ['M8 1 15 8 8 15 1 8z', 'M6.6 6.2v3.6M9.4 6.2v3.6'],
  escalated: ['M8 1.8 14.8 14H1.2z', 'M8 6.2v3.2M8 11.8v.1'],
  skipped: ['M2.5 2.5h11v11h-11z', 'M5.5 8h5'],
  queued: ['M8 3.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z', ''],
};

export function Mark({ status, moved }: { status: Status; moved?: boolean }): VNode {
  const [outline, sign] = SHAPES[status];
  return (
    <svg class={`mark ${status}${moved ? ' moved' : ''}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outline} />
      {sign && <path class="sign" d={sign} />}
    </svg>
  );
}

export function StatusLabel({ status }: { status: Status }): VNode {
  return (
    <span class="status">
      <Mark status={status} />
      {STATUS_LABELS[status]}
    </span>
  );
}

export function ItemLink({ item }: { item: Pick<ItemView, 'id' | 'name' | 'title'> }): VNode {
  return (
    <a class="name" href={href({ item: item.id, rule: undefined })} title={item.title}>
      {item.name}
    </a>
  );
}

export function StatusBar({ counts }: { counts: Counts }): VNode {
  return <Bar parts={STATUSES.map((status) => [status, counts[status]])} whole={total(counts)} />;
}

export function Waiting({ error }: { error?: string }): VNode {
  return error ? <Notice>{error}</Notice> : <p class="empty">Loading…</p>;
}

export function Choice<Value extends string>(props: {
  label: string;
  options: readonly Value[];
  value: Value;
  choose: (value: Value) => void;
}): VNode {
  return (
    <div class="choice" role="group" aria-label={props.label}>
      {props.options.map((option) => (
        <button key={option} aria-pressed={option === props.value} onClick={() => props.choose(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

/** Whether each word of a search is in one of these texts. */
export function matches(search: string | undefined, texts: string[]): boolean {
  const text = search ? texts.join(' ').toLowerCase() : '';
  return (search ?? '')
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function Search({ route, placeholder }: { route: Route; placeholder: string }): VNode {
  return (
    <input
      type="search"
      aria-label="Search"
      placeholder={placeholder}
      defaultValue={route.search}
      onInput={(event) => amend({ search: event.currentTarget.value })}
    />
  );
}

export function Filter({
  route,
  part,
  options,
}: {
  route: Route;
  part: keyof Route;
  options: Record<string, string>;
}): VNode {
  return (
    <select
      aria-label={capital(part)}
      value={route[part] ?? ''}
      onChange={(event) => go({ [part]: event.currentTarget.value })}
    >
      <option value="">Any {part}</option>
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
