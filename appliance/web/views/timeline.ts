import { countStatuses } from '../../journal/status.js';
import type { ItemView, Note, Replay, RunView, Status } from '../api.js';
import type { History } from './history.js';

const CHART_POINTS = 160;

/** The latest run also owns what operators have done since it ended. */
export function notesOf(history: History): Note[] {
  const { notes, run, state } = history;
  return state.items.size > 0 ? notes : notes.slice(0, history.indexAfter(run.lastSeq));
}

export function replayOf(history: History, items: ItemView[]): Replay {
  const places = new Map(items.map((item, place) => [item.id, place]));
  const opening = { at: history.run.startedAt, text: 'As the run began', moves: [...history.opening] };
  const steps = [opening, ...notesOf(history)].flatMap(({ at, text, moves }, index) => {
    const own = moves.flatMap(([id, status]): [number, Status | null][] => {
      const place = places.get(id);
      return place === undefined ? [] : [[place, status]];
    });
    return own.length > 0 || index === 0 ? { at, text, moves: own } : [];
  });
  return { items: [...places.keys()], steps };
}

/** Counts by status over time, thinned to the last point in each slice of the run. */
export function progressOf(history: History, items: ItemView[], notes: Note[]): RunView['progress'] {
  const { opening, run } = history;
  const statuses = new Map(items.map(({ id }) => [id, opening.get(id) ?? 'queued']));
  const counts = countStatuses(statuses.values());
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
