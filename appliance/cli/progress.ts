/** Follows a run: a line whenever something changes, and on a terminal a bar in place of the passing states. */
import { MultiBar } from 'cli-progress';
import type { Entry, Event, RunOptions } from '../journal/events.js';
import type { State } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { resultsOf } from '../journal/views.js';
import { count, oneLine, printable } from '../support/text.js';
import { clockTime, someOf } from '../support/words.js';
import { verdicts } from '../journal/views.js';

const UNSETTLED = ['QUEUED', 'ACTIVE'];

/** A resumed run may have kept these from the command that began it. */
function limitsOf({ only, severities, noModel, noUpstream, noMemory, until }: RunOptions): string {
  const flags = [
    only?.length && `--rule ${someOf(only, 5)}`,
    severities?.length && `--severity ${severities.join(' ')}`,
    noModel && '--no-model',
    noUpstream && '--no-upstream',
    noMemory && '--no-memory',
    until && `--until ${clockTime(until)}`,
  ].filter(Boolean);
  return flags.length > 0 ? `, with ${flags.join(' ')}` : '';
}

function headline(event: Event, state: State): string | undefined {
  switch (event.type) {
    case 'run_started':
    case 'run_resumed':
      return event.type === 'run_started'
        ? `Run ${event.run} started on ${event.subject.label}`
        : `Run ${event.run} resumed on ${event.subject.label}${limitsOf(event.options)}`;
    case 'surveyed':
      return `Scanned: ${verdicts({ at: state.at, ...event })}`;
    case 'warned':
      return `Warning: ${event.check.detail}`;
    case 'proof_deferred':
      return state.run?.deferred && `Not proven yet. ${event.reason}`;
    case 'began':
      return event.work === 'proof' ? 'Proving the changes' : undefined;
    case 'restarted':
      return `Restart ${event.check.status}: ${event.check.detail}`;
    case 'failed':
      return `Attempt ${event.attempt} on ${state.items.get(state.attempts.get(event.attempt)?.item ?? '')?.item.name} failed: ${event.reason}`;
    case 'trouble_found':
      return 'The proof found harm';
    case 'outage':
      return `The ${event.service} is not available: ${event.message}. Next try at ${clockTime(event.until)}`;
    case 'blocked':
      return event.items.length > 0 ? undefined : `${event.blocker.level ?? 'Blocked'}: ${event.blocker.reason}`;
    default:
      return undefined;
  }
}

function activity(event: Event, state: State): string | undefined {
  switch (event.type) {
    case 'run_started':
      return 'scanning';
    case 'needs_model':
    case 'model_called':
      return `asking the model about ${state.items.get(event.item)?.item.name}`;
    case 'began':
      return event.work === 'attempt' ? `trying ${count(event.attempts.length, 'change')}` : event.work;
    default:
      return undefined;
  }
}

function linesOf({ at, event }: Entry, state: State, passing: boolean): string[] {
  // A survey queues every finding at once, and its headline counts them.
  const hidden = passing ? (event.type === 'surveyed' ? ['QUEUED'] : []) : UNSETTLED;
  const moves = state.moved
    .filter((record) => record.state && !hidden.includes(record.state))
    .map((record) => `${record.state} ${record.item.name}: ${record.reason}`);
  const time = clockTime(at).slice(-8);
  return [headline(event, state) ?? [], moves].flat().map((line) => printable(`${time} ${oneLine(line, 300)}\n`));
}

/** Returns the function that ends the display. With a `label` for its lines, it can share the stream with others. */
export function showProgress(journal: Journal, stream: NodeJS.WriteStream, label = ''): () => void {
  if (!stream.isTTY || label) {
    return journal.listen((entry, state) => linesOf(entry, state, true).forEach((line) => stream.write(label + line)));
  }
  const format = '[{bar}] {value}/{total}  {duration_formatted}  {doing}';
  const bars = new MultiBar({
    stream,
    format,
    barsize: 24,
    fps: 4,
    linewrap: true,
    clearOnComplete: true,
    emptyOnZero: true,
    forceRedraw: true,
  });
  const bar = bars.create(0, 0, { doing: 'connecting' });
  const unlisten = journal.listen((entry, state) => {
    for (const line of linesOf(entry, state, false)) bars.log(line);
    const doing = activity(entry.event, state);
    if (doing) bar.update({ doing: printable(oneLine(doing, 60)) });
    if (state.moved.length === 0 && entry.event.type !== 'scoped') return;
    const items = resultsOf(state);
    bar.setTotal(items.length);
    bar.update(items.filter((item) => !UNSETTLED.includes(item.state)).length);
  });
  return () => {
    unlisten();
    bars.update();
    bars.stop();
  };
}
