import type { Run } from '../../journal/state.js';
import type { ItemView, Note, Replay, RunView, Status } from '../api.js';
import type { History } from './history.js';
import { count } from './status.js';

const CHART_POINTS = 160;

/** The latest run also owns what operators have done since it ended. */
export function notesOf(history: History, run: Run): Note[] {
  const current = run === history.state.run && history.state.items.size > 0;
  const end = current ? undefined : history.indexAfter(run.lastSeq);
  return history.notes.slice(history.indexAfter(run.firstSeq - 1), end);
}

export function replayOf(history: History, run: Run, items: ItemView[]): Replay {
  const places = new Map(items.map((item, place) => [item.id, place]));
  const opening = { at: run.startedAt, text: 'As the run began', moves: [...(history.openings.get(run.id) ?? [])] };
  const steps = [opening, ...notesOf(history, run)].flatMap(({ at, text, moves }, index) => {
    const own = moves.flatMap(([id, status]): [number, Status | null][] => {
      const place = places.get(id);
      return place === undefined ? [] : [[place, status]];
    });
    return own.length > 0 || index === 0 ? { at, text, moves: own } : [];
  });
  return { items: [...places.keys()], steps };
}

/** Counts by status over time, thinned to the last point in each slice of the run. */
export function progressOf(history: History, run: Run, items: ItemView[], notes: Note[]): RunView['progress'] {
  const opening = history.openings.get(run.id);
  const statuses = new Map(items.map(({ id }) => [id, opening?.get(id) ?? 'queued']));
  const counts = count(statuses.values());
  const end = run.endedAt ?? notes.at(-1)?.at ?? run.startedAt;
  const slice = (at: number): number => Math.floor(((at - run.startedAt) / (end - run.startedAt || 1)) * CHART_POINTS);
  const points = [{ at: run.startedAt, counts: { ...counts } }];
  for (const [index, { seq, at, moves }] of notes.entries()) {
    if (seq > run.lastSeq) break;
    for (const [id, status] of moves) {
      const was = statuses.get(id);
      if (!was || !status) continue;
      counts[was]--;
      counts[status]++;
      statuses.set(id, status);
    }
    const next = notes[index + 1];
    if (!next || next.seq > run.lastSeq || slice(next.at) !== slice(at)) points.push({ at, counts: { ...counts } });
  }
  return points;
}
