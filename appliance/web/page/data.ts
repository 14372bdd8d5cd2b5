import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../errors.js';
import type { RunView } from '../api.js';
import { get, pause, runPath, watch } from './client.js';

const PATIENCE_MS = 30_000;

export interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/** Reads again when `version` changes, and shows the last answer for the same path meanwhile. */
export function useResource<Value>(path: string | undefined, version?: unknown): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value> & { path?: string }>({});
  const turns = useRef({ asked: 0, shown: 0 }).current;
  useEffect(() => {
    if (path === undefined) return;
    const turn = ++turns.asked;
    // An answer counts unless a later one has overtaken it, so a busy run cannot starve a slow connection.
    const show = (news: Loaded<Value>): void => {
      if (turn < turns.shown) return;
      turns.shown = turn;
      setLoaded((was) => ({ path, value: was.path === path ? was.value : undefined, ...news }));
    };
    get<Value>(path, AbortSignal.timeout(PATIENCE_MS)).then(
      (value) => show({ value }),
      (error: unknown) => show({ error: messageOf(error) }),
    );
  }, [path, version]);
  return loaded.path === path ? loaded : {};
}

/** A browser gives one site only six connections, so a tab that is out of sight holds none. */
export function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const look = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', look);
    return () => document.removeEventListener('visibilitychange', look);
  }, []);
  return visible;
}

const UPDATE_MS = 500;

function merged(known: RunView | undefined, news: RunView): RunView {
  if (!known || !news.partial) return news;
  if (news.items.length === 0) return { ...news, items: known.items };
  return { ...news, items: [...new Map([...known.items, ...news.items].map((item) => [item.id, item])).values()] };
}

/** A run, kept up to date: each burst of events is answered by one request for what has changed. */
export function useRun(target: string, id: number | null): Loaded<RunView> {
  const [loaded, setLoaded] = useState<Loaded<RunView> & { path?: string }>({});
  const visible = useVisible();
  const path = id === null ? undefined : runPath({ target, id });

  useEffect(() => {
    if (!path || !visible) return;
    const controller = new AbortController();
    const { signal } = controller;
    let [value, stale]: [RunView | undefined, boolean] = [undefined, true];
    const update = async (): Promise<void> => {
      stale = false;
      const news = await get<RunView>(value ? `${path}?since=${value.seq}` : path, signal);
      if (!value) void watch(target, news.seq, () => (stale = true), signal);
      value = merged(value, news);
      setLoaded({ path, value });
    };
    const failed = async (error: unknown): Promise<void> => {
      if (!signal.aborted) setLoaded({ path, value, error: messageOf(error) });
      stale = true;
      await pause(4 * UPDATE_MS);
    };
    void (async () => {
      for (; !signal.aborted; await pause(UPDATE_MS)) if (stale) await update().catch(failed);
    })();
    return () => controller.abort();
  }, [path, visible]);
  return loaded.path === path ? loaded : {};
}
