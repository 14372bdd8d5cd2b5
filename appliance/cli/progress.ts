/** Follows a run: one line for each thing that happened, and on a terminal a bar for what is under way. */
import { MultiBar } from 'cli-progress';
import type { Entry, Event, EventOf, RunOptions } from '../journal/events.js';
import { type Attempt, type ItemRecord, type State, attemptOf, failing, recordOf } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { resultsOf, verdicts } from '../journal/views.js';
import { groupBy } from '../support/group.js';
import { count, oneLine, printable } from '../support/text.js';
import { clockTime, someOf } from '../support/words.js';

const UNSETTLED = ['QUEUED', 'ACTIVE'];
const MOST = { names: 4, width: 300 };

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

function names(state: State, items: string[]): string {
  return someOf(
    items.map((id) => state.items.get(id)?.item.name ?? id),
    MOST.names,
  );
}

/** "the upstream fix for a; the derived fixes for b, c". */
function fixes(state: State, attempts: number[]): string {
  const byOrigin = groupBy(
    attempts.map((id) => attemptOf(state, id)),
    ({ origin }) => origin,
  );
  const parts = [...byOrigin].map(([origin, own]) => {
    const items = own.map(({ item }) => item);
    return `the ${origin} ${own.length === 1 ? 'fix' : 'fixes'} for ${names(state, items)}`;
  });
  return parts.join('; ');
}

function failureLine(state: State, { item, origin, failure }: Attempt): string {
  return `FAILED ${names(state, [item])} (the ${origin} fix): ${failure?.reason}`;
}

function blockedLine({ blocker, items }: EventOf<'blocked'>, state: State): string | undefined {
  const { key, kind, level, about, alarm, reason, wake } = blocker;
  const [first] = items;
  if (first === undefined) {
    // A warning about one item only records a failure, which has had its line.
    return level === 'WARNING' && about ? undefined : `${alarm ? 'Alarm' : 'Warning'}: ${reason}`;
  }
  // The reason of such a blocker quotes the item's failures. Where this run has shown them, the news is what to do.
  const quotes = kind === 'dead_letter' || level === 'BLOCK' || key === `harm:${first}`;
  const shown = quotes && recordOf(state, first).budget.failed?.run === state.run?.id;
  return `${blocker.state} ${names(state, items)}: ${shown ? `No more fixes are tried. ${wake}` : reason}`;
}

function troubleLine({ checks, victims }: EventOf<'trouble_found'>, state: State): string {
  const restart = state.run?.proofs.at(-1)?.restart;
  const harms = checks.map(({ name, detail }) => (name === restart?.name ? name : `${name}: ${detail}`));
  if (victims.length > 0) harms.push(`these passed before, and now fail: ${names(state, victims)}`);
  return `The proof found harm: ${harms.join('; ')}`;
}

function eventLine(event: Event, state: State): string | undefined {
  switch (event.type) {
    case 'run_started':
      // Without its number, since each rehearsal is run 1 of a journal of its own.
      return `Started on ${event.subject.label}`;
    case 'run_resumed':
      return `Run ${event.run} resumed on ${event.subject.label}${limitsOf(event.options)}`;
    case 'surveyed':
      return `Scanned: ${verdicts({ at: state.at, ...event })}`;
    case 'warned':
      return `Warning: ${event.check.detail}`;
    case 'plan_refused':
      return event.last ? `The model's plan for ${names(state, [event.item])} was refused: ${event.reason}` : undefined;
    case 'began':
      if (event.work === 'attempt') return `Trying ${fixes(state, event.attempts)}`;
      return event.work === 'proof' ? 'Proving the changes' : undefined;
    case 'failed':
      return failureLine(state, attemptOf(state, event.attempt));
    case 'split':
      return `To be tried again: ${fixes(state, event.groups.flat())}. ${event.reason}`;
    case 'drifted': {
      const items = event.grades.map(({ item }) => item);
      return `Failing now, through no change of this run: ${names(state, items)}`;
    }
    case 'reverted':
      return event.tier === 'checkpoint' ? `Restored the checkpoint ${event.checkpoint}` : undefined;
    case 'withdrawn':
      return `${event.stay ? 'Could not take back' : 'Took back'} ${fixes(state, event.attempts)}`;
    case 'restarted':
      return `${failing([event.check]).length > 0 ? 'The restart failed' : 'Restarted'}: ${event.check.detail}`;
    case 'trouble_found':
      return troubleLine(event, state);
    case 'proof_deferred':
      return state.run?.deferred && `Not proven yet. ${event.reason}`;
    case 'outage':
      return `The ${event.service} is not available: ${event.message.replace(/\.$/, '')}. Next try at ${clockTime(event.until)}`;
    case 'blocked':
      return blockedLine(event, state);
    default:
      return undefined;
  }
}

/** What an event means for one item, where its own line has not said so. A move to or from the queue is no news. */
function itemLine(event: Event, state: State, record: ItemRecord): string | undefined {
  const { item, reason, budget } = record;
  if (event.type === 'failed' || event.type === 'blocked' || !record.state) return undefined;
  if (!UNSETTLED.includes(record.state)) return `${record.state} ${item.name}: ${reason}`;
  // A fix that a later grade finds wanting fails with no event of its own.
  return budget.failed?.failure?.reason === reason ? failureLine(state, budget.failed) : undefined;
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

/** `state` is as the entry left it. */
export function linesOf({ at, event }: Entry, state: State): string[] {
  const time = clockTime(at).slice(-8);
  return [eventLine(event, state), ...state.moved.map((record) => itemLine(event, state, record))].flatMap((line) =>
    line ? printable(`${time} ${oneLine(line, MOST.width)}\n`) : [],
  );
}

/** Returns the function that ends the display. With a `label` for its lines, it can share the stream with others. */
export function showProgress(journal: Journal, stream: NodeJS.WriteStream, label = ''): () => void {
  if (!stream.isTTY || label) {
    return journal.listen((entry, state) => linesOf(entry, state).forEach((line) => stream.write(label + line)));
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
    for (const line of linesOf(entry, state)) bars.log(line);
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
