/** Every item of a run, as a graph or a table, now or as it was. */
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { number, plural } from '../../../pages/format.js';
import { CATS } from '../../../standing/words.js';
import { type ItemView, type Replay, type RunView, STATUSES } from '../../api.js';
import { countStatuses } from '../../../journal/status.js';
import { runPath } from '../client.js';
import { useResource } from '../data.js';
import { Choice, Filter, Search, StatusLabel, Waiting, matches } from '../parts.js';
import { type Route, amend, go, href } from '../route.js';
import { EdgeLegend } from './edges.js';
import { Graph } from './graph.js';
import { ZOOMS, type Zoom } from './layout.js';
import { ReplayBar, itemsAt } from './replay.js';
import { ItemTable } from './table.js';

const MOST_NAMED = 600;
const FORMS = ['Graph', 'Table'] as const;

function matching(items: ItemView[], search?: string, severity?: string): ItemView[] {
  if (!search && !severity) return items;
  return items.filter(
    (item) =>
      (!severity || item.severity === severity) &&
      matches(search, [item.id, item.name, item.title, item.family, ...item.aliases]),
  );
}

function useShortcuts(keys: Record<string, () => void>): void {
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const act = keys[event.key];
      if (!act || event.ctrlKey || event.metaKey || (event.target as Element).closest('input, select, dialog')) return;
      event.preventDefault();
      act();
    };
    document.addEventListener('keydown', press);
    return () => document.removeEventListener('keydown', press);
  });
}

export function Items({ run, route }: { run: RunView; route: Route }): VNode {
  const { search, severity } = route;
  const form = FORMS.find((known) => known === route.form) ?? 'Graph';
  const [zoom, setZoom] = useState<Zoom>(run.items.length > MOST_NAMED ? 'Marks' : 'Names');
  const [step, setStep] = useState<number>();
  const replaying = step !== undefined;
  const { value: replay, error } = useResource<Replay>(replaying ? `${runPath(run)}/replay` : undefined, replaying);

  const found = useMemo(
    () => matching(replay && replaying ? itemsAt(run.items, replay, step) : run.items, search, severity),
    [run.items, replay, step, search, severity],
  );
  const items = useMemo(() => {
    const statuses = route.status?.split(',');
    return statuses ? found.filter((item) => statuses.includes(item.status)) : found;
  }, [found, route.status]);

  const zoomBy = (levels: number) => () => setZoom(ZOOMS[ZOOMS.indexOf(zoom) + levels] ?? zoom);
  useShortcuts({
    '/': () => document.querySelector<HTMLElement>('[type=search]')?.focus(),
    '+': zoomBy(1),
    '=': zoomBy(1),
    '-': zoomBy(-1),
  });

  return (
    <section class="panel" aria-label="Items">
      <div class="toolbar">
        <Search route={route} placeholder="Search items" />
        <Filter route={route} part="severity" options={CATS} />
        <span class="gap" />
        {form === 'Graph' && <Choice label="Zoom" options={ZOOMS} value={zoom} choose={setZoom} />}
        <Choice label="Show as" options={FORMS} value={form} choose={(chosen) => amend({ form: chosen })} />
        <button onClick={() => setStep(replaying ? undefined : 0)}>{replaying ? 'End the replay' : 'Replay'}</button>
      </div>
      <StatusFilter items={found} chosen={route.status?.split(',') ?? []} />
      {replaying && (replay ? <ReplayBar replay={replay} step={step} seek={setStep} /> : <Waiting error={error} />)}
      {form === 'Graph' ? (
        <Graph items={items} zoom={zoom} selected={route.item} />
      ) : (
        <ItemTable items={items} selected={route.item} replaying={replaying} />
      )}
      <footer class="muted small">
        <span role="status">{`${number(items.length)} of ${plural(run.items.length, 'item')}`}</span>
        {search && (
          <a href={href({ view: 'rules', item: undefined })}>Search all rules, also those with nothing to fix</a>
        )}
        {form === 'Graph' && <EdgeLegend />}
        <span class="keys">
          <kbd>/</kbd> search <kbd>+</kbd>
          <kbd>−</kbd> zoom <kbd>Arrows</kbd> move <kbd>Enter</kbd> open <kbd>Esc</kbd> close
        </span>
      </footer>
    </section>
  );
}

function StatusFilter({ items, chosen }: { items: ItemView[]; chosen: string[] }): VNode {
  const counts = countStatuses(items.map((item) => item.status));
  const toggle = (status: string): void =>
    go({ status: STATUSES.filter((other) => chosen.includes(other) !== (other === status)).join() });
  return (
    <div class="chips" role="group" aria-label="Filter by status">
      {STATUSES.map((status) => (
        <button key={status} aria-pressed={chosen.includes(status)} onClick={() => toggle(status)}>
          <StatusLabel status={status} /> <span class="muted">{number(counts[status])}</span>
        </button>
      ))}
    </div>
  );
}
