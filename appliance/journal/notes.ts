/** A skill's own memory of its target. */
import type { Json, Notes } from '../skill.js';
import type { EventOf } from './events.js';

/** The latest values, by topic and key. */
export type Noted = Map<string, Map<string, Json>>;

export function takeNote(noted: Noted, { topic, values }: Omit<EventOf<'noted'>, 'type'>): void {
  const known = noted.get(topic) ?? new Map<string, Json>();
  noted.set(topic, known);
  for (const [key, value] of Object.entries(values)) {
    if (value === null) known.delete(key);
    else known.set(key, value);
  }
}

/** For a workspace without a journal. They last as long as the process. */
export function unjournalledNotes(noted: Noted = new Map()): Notes {
  return {
    read: (topic) => noted.get(topic) ?? new Map(),
    write: (topic, values) => takeNote(noted, { topic, values }),
  };
}
