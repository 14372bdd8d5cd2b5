import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { number } from '../../../pages/format.js';
import type { ItemView, Replay, Status } from '../../api.js';
import { exactTime } from '../format.js';

const FRAME_MS = 250;
/** However long the run, it plays in about this many frames. */
const FRAMES = 100;

/** The items as they stood after one step. */
export function itemsAt(items: ItemView[], replay: Replay, step: number): ItemView[] {
  const statuses = new Map<string | undefined, Status | null>();
  for (const { moves } of replay.steps.slice(0, step + 1)) {
    for (const [place, status] of moves) statuses.set(replay.items[place], status);
  }
  return items.map((item) => ({ ...item, status: statuses.get(item.id) ?? 'queued' }));
}

/** The slider goes by steps, so that an hour of waiting takes no room on it and every move can be reached by key. */
export function ReplayBar({
  replay,
  step,
  seek,
}: {
  replay: Replay;
  step: number;
  seek: (step: number) => void;
}): VNode {
  const [playing, setPlaying] = useState(false);
  const last = replay.steps.length - 1;
  const { at = 0, text = '' } = replay.steps[step] ?? {};

  useEffect(() => {
    if (step >= last) setPlaying(false);
    if (!playing) return;
    const timer = window.setTimeout(() => seek(Math.min(last, step + Math.ceil(last / FRAMES))), FRAME_MS);
    return () => window.clearTimeout(timer);
  }, [playing, step]);

  function toggle(): void {
    if (step >= last) seek(0);
    setPlaying(!playing);
  }

  return (
    <div class="replay">
      <button onClick={toggle}>{playing ? 'Pause' : 'Play'}</button>
      <time>{exactTime(at)}</time>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={`${exactTime(at)}: ${text}`}
        max={last}
        value={step}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <span class="muted">{`${number(step)} of ${number(last)}`}</span>
      <output>{text}</output>
    </div>
  );
}
