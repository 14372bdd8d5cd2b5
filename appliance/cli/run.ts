import { type Command, InvalidArgumentError } from 'commander';
import { dirname } from 'node:path';
import { Outage, Refusal } from '../errors.js';
import type { RunOptions } from '../journal/events.js';
import type { State } from '../journal/state.js';
import { withLock } from '../loop/lock.js';
import type { Parts, PlannedItem, RunResult } from '../loop/parts.js';
import { resumedOptions } from '../loop/resume.js';
import type { Model } from '../model/model.js';
import { lastDue, nextTime, timeOfDay, windowEnd } from '../support/schedule.js';
import { type Opening, SEVERITIES, type Severity } from '../skill.js';
import { count } from '../support/text.js';
import { digestText } from './digest.js';
import {
  type ContentOptions,
  type Reporting,
  contentFlags,
  existingFile,
  reporting,
  withContentOptions,
} from './flags.js';
import type { Host } from './host.js';
import { EXIT, indent, note, print, report } from './output.js';
import { asRun, operator, stopSignal, catchUp, withParts } from './parts.js';
import { statusOf } from './status.js';
import type { Target } from './target.js';
import { whileWaiting } from './waiting.js';

export interface Options extends ContentOptions, Reporting {
  rule?: string[];
  severity?: Severity[];
  fix?: string;
  model: boolean;
  upstream: boolean;
  memory: boolean;
  dryRun?: boolean;
  until?: number;
  scheduled?: boolean;
  reboot?: boolean;
  irreversible?: boolean;
  rewind?: boolean;
}

function parseSeverities(text: string, earlier: Severity[] = []): Severity[] {
  const named = text.split(',').map((word) => {
    const severity = SEVERITIES.find((known) => known === word.trim().toLowerCase());
    if (!severity) throw new InvalidArgumentError(`Use ${SEVERITIES.join(', ')}.`);
    return severity;
  });
  return [...earlier, ...named];
}

function parseUntil(text: string): number {
  if (!timeOfDay.safeParse(text).success) throw new InvalidArgumentError('Give a time of day, such as 06:00.');
  return nextTime(text, Date.now());
}

function endOfWindow({ settings: { schedule } }: Target): number | undefined {
  const due = schedule && lastDue(schedule, Date.now() + 60_000);
  if (schedule?.until === undefined || due === undefined) return undefined;
  const end = windowEnd({ at: schedule.at, until: schedule.until }, due);
  if (Date.now() < end) return end;
  throw new Refusal(
    `The window from ${schedule.at} to ${schedule.until} is closed.`,
    'Leave --scheduled out to run now.',
  );
}

export function flagsOf(options: Options): Opening['flags'] {
  if (options.fix === undefined) return contentFlags(options);
  const [item, ...more] = options.rule ?? [];
  if (item === undefined || more.length > 0) {
    throw new Refusal('--fix is the fix for one rule.', 'Give exactly one --rule with it.');
  }
  return { ...contentFlags(options), fix: { item, file: existingFile('--fix', options.fix) } };
}

export function runOptionsOf(options: Options, target: Target): RunOptions {
  return {
    only: options.rule,
    severities: options.severity,
    noModel: !options.model,
    noUpstream: !options.upstream,
    noMemory: !options.memory,
    dryRun: options.dryRun,
    until: options.until,
    reboot: options.reboot,
    irreversible: options.irreversible,
    rewind: options.rewind,
    approval: target.settings.approval,
    scheduled: options.scheduled,
    by: operator(),
  };
}

/** Loads the model now, while someone is still there to read that it runs on the wrong device or not at all. */
async function announce(model: Model, options: Options, signal: AbortSignal): Promise<void> {
  const say = options.json ? note : print;
  try {
    const { name, device, contextTokens, warning } = await model.info(signal);
    say(`Model: ${name} on ${device}, with a context of ${contextTokens} tokens`);
    if (warning) note(`WARNING: ${warning.reason} ${warning.cure}`);
  } catch (error) {
    if (!(error instanceof Outage)) throw error;
    say(
      `The model does not answer: ${error.message}\nThe run begins with the fixes that need none, and tries it again.`,
    );
  }
}

export async function work(target: Target, parts: Parts, options: Options, over: RunOptions = {}): Promise<RunResult> {
  const [{ run }, { showProgress }] = await Promise.all([import('../loop/run.js'), import('./progress.js')]);
  catchUp(target, parts);
  const signal = stopSignal();
  let endProgress: (() => void) | undefined;
  try {
    const wanted = { ...runOptionsOf(options, target), ...over };
    if (!resumedOptions(parts.journal.state.run, wanted, Date.now()).noModel) {
      // A second run must be refused before it loads a second copy of the model.
      await withLock(parts.workspace.lockKey, () => Promise.resolve());
      const { checkModelFile, openModel } = await import('../model/open.js');
      const { model, file } = target.config;
      await checkModelFile(model, dirname(file));
      parts.model = openModel(model, dirname(file));
      if (!options.dryRun) await announce(parts.model, options, signal);
    }
    if (!options.dryRun) endProgress = showProgress(parts.journal, options.json ? process.stderr : process.stdout);
    const go = (): Promise<RunResult> => run(parts, wanted, signal);
    const { state } = parts.journal;
    const earlier = state.survey;
    const doing = (): string => (state.survey === earlier ? 'Scanning' : 'Working out the first fix of each');
    return await (options.dryRun ? whileWaiting(doing, go) : go());
  } finally {
    endProgress?.();
    await parts.model?.close();
  }
}

function planText(plan: PlannedItem[]): string {
  const entries = plan.map(({ name, origin, text, obstacle }) => {
    if (obstacle) return `${name}: ${obstacle.state} (${obstacle.owner})\n${indent(obstacle.reason)}`;
    return text === undefined ? `${name}: the model would write a plan` : `${name}: ${origin} fix\n${indent(text)}`;
  });
  return [...entries, `A dry run: ${count(plan.length, 'open item')}, and nothing was changed.`].join('\n\n');
}

export function exitCodeOf({ outcome, open }: RunResult): number {
  return (outcome === 'complete' || outcome === 'dry_run') && open === 0 ? EXIT.done : EXIT.findingsOpen;
}

/** What a run prints at its end, as JSON and in words. */
export function endingOf(target: Target, state: State, result: RunResult): [json: object, words: string] {
  if (result.run === undefined) return [result, result.plan ? planText(result.plan) : result.reason];
  const status = statusOf(target, state);
  return [{ ...status, ...result }, `\n${digestText(status)}`];
}

/** The options of every command that changes a target. */
export function withScope(command: Command): Command {
  return withContentOptions(command)
    .option('--rule <id...>', 'fix only these; all others are still watched for regressions')
    .option('--severity <level...>', 'fix only these: high, medium, low, unknown', parseSeverities)
    .option('--dry-run', 'say what would be tried first, and change nothing')
    .option('--until <time>', 'be done by this time of day, the proof included', parseUntil);
}

export function withLadder(command: Command): Command {
  return command
    .option('--fix <file>', 'your own fix for the one --rule')
    .option('--no-model', 'never ask the model')
    .option('--no-upstream', "withhold the content's own fixes")
    .option('--no-memory', 'withhold lessons and proven fixes');
}

export function withConsents(command: Command, where = ''): Command {
  return command
    .option('--reboot', `${where}reboot the target once, to prove the changes`)
    .option('--irreversible', `${where}make changes that cannot be undone as well`);
}

export function registerRun(program: Command, host: Host): void {
  const command = reporting(program, 'run', 'fix what fails and prove it, or resume an interrupted run');
  withConsents(withLadder(withScope(command)), 'where the target is in service, ')
    .option('--scheduled', "be done when the schedule's window closes, and do not start outside it")
    .option('--rewind', 'restore the snapshot of an interrupted change, whatever the target has written since')
    .option('--no-rewind', 'where that snapshot may not be restored, go on with whatever an undo leaves')
    .action(async (options: Options) => {
      const flags = flagsOf(options);
      const target = await host.target();
      await asRun(target, options, async () => {
        if (options.scheduled) options.until = endOfWindow(target);
        await withParts(target, flags, async (parts) => {
          const result = await work(target, parts, options);
          const [json, words] = endingOf(target, parts.journal.state, result);
          report(options, json, () => words);
          process.exitCode = exitCodeOf(result);
        });
      });
    });
}
