/** Server-sent events. An event's id is its place in the journal, so a stream resumes even after a restart. */
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { type Env, type Service, fail, stationOf, wholeNumber } from './context.js';

/** For each user, so that none can keep the others out. */
const MOST_WATCHERS = 64;
const LOOK_MS = 250;
const LOOKS_PER_PING = 20;

export function eventRoutes(service: Service): Hono<Env> {
  const watchers = new Map<string, number>();
  const count = (name: string, more: number): number => {
    watchers.set(name, (watchers.get(name) ?? 0) + more);
    return watchers.get(name) ?? 0;
  };

  return new Hono<Env>().get('/targets/:target/events', (c) => {
    const station = stationOf(service, c);
    const after = wholeNumber(c.req.header('last-event-id') ?? c.req.query('after'), 'The last event id');
    if (c.req.method === 'HEAD') return c.body(null, 200, { 'Content-Type': 'text/event-stream' });
    const { name } = c.var.user;
    if (count(name, 0) >= MOST_WATCHERS)
      fail(503, `You have ${MOST_WATCHERS} streams open.`, 'Close some, and try again.');
    const { seq } = station.open().journal.state;
    let sent = Math.min(after ?? seq, seq);
    count(name, 1);

    // Each watcher reads at its own pace from the one list of notes, so a slow one holds up nobody and costs no memory.
    return streamSSE(c, async (stream) => {
      try {
        for (let looks = 0; !stream.aborted && !c.req.raw.signal.aborted; looks++) {
          const opened = station.open();
          const { notes, through } = opened.notesAfter(sent);
          const ping = looks % LOOKS_PER_PING === 0 ? ': ping\n\n' : '';
          const text = ping + notes.map((note) => `id: ${note.seq}\ndata: ${JSON.stringify(note)}\n\n`).join('');
          if (text && !service.tokens.userOf(c.var.token)) return;
          if (text) await stream.write(text);
          sent = through;
          await stream.sleep(sent < opened.journal.state.seq ? 0 : LOOK_MS);
        }
      } finally {
        count(name, -1);
      }
    });
  });
}
