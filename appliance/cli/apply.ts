import type { Command } from 'commander';
import { setOf } from '../changes/decide.js';
import { harmIn, rollOut } from '../changes/rollout.js';
import { Refusal, messageOf } from '../errors.js';
import type { DecidedSet } from '../journal/change-set.js';
import type { Parts, RunResult } from '../loop/parts.js';
import { Script, withheld } from '../loop/rehearsed.js';
import { oneLine } from '../support/text.js';
import { parseCount } from './changes.js';
import { contentFlags, reporting } from './flags.js';
import type { Host } from './host.js';
import { EXIT, indent, note, report } from './output.js';
import { asRun, stopSignal, catchUp, withParts } from './parts.js';
import { type Options, endingOf, exitCodeOf, runOptionsOf, withConsents, withScope, work } from './run.js';
import type { Target } from './target.js';

interface ApplyOptions extends Options {
  from?: string;
  to?: string[];
  canaries: number;
  atATime: number;
}

interface Source {
  origin: Target;
  set: DecidedSet;
  changeSet: { id: number; from: string };
}

interface HostResult {
  target: string;
  /** Why the roll-out stopped at this host. */
  harm?: string;
  code: number;
  json?: object;
  words: string;
}

function requireApproved({ set }: Source, { settings }: Target): void {
  const own = set.entries.filter(({ changes }) => changes.length > 0);
  if (own.length === 0 || own.some((entry) => !withheld(set, entry, settings.approval))) return;
  throw new Refusal(
    `No change of set ${set.id} is approved.`,
    'Read it with `changes`, then run `changes approve` with the names of rules, or with --all.',
  );
}

async function inService<T>(
  target: Target,
  { set, origin }: Source,
  options: Options,
  job: (parts: Parts) => Promise<T>,
): Promise<T> {
  // People may change their minds during a roll-out. Another target's decisions are read as each host begins.
  const others = origin.home === target.home ? undefined : await origin.readState();
  const scripted = (parts: Parts): Promise<T> => {
    const latest = (): DecidedSet | undefined => (others ?? parts.journal.state).changeSet;
    return job({ ...parts, script: new Script(set, target.settings.approval, latest) });
  };
  return asRun(target, options, () => withParts(target, contentFlags(options), scripted, 'in service'));
}

/** Any host that is not finished, or that met harm, stops the roll-out. Those under way end their present action. */
async function applyAmong(
  target: Target,
  source: Source,
  options: Options,
  signal: AbortSignal,
  halt: () => void,
  halted: AbortSignal,
): Promise<HostResult> {
  const [{ run }, { showProgress }] = await Promise.all([import('../loop/run.js'), import('./progress.js')]);
  let harm: string | undefined;
  const job = async (parts: Parts): Promise<HostResult> => {
    catchUp(target, parts);
    const { journal } = parts;
    const ends = [
      showProgress(journal, options.json ? process.stderr : process.stdout, `${target.name}: `),
      journal.listen(({ event }, state) => {
        if ((harm ??= harmIn(event, state))) halt();
      }),
    ];
    const result: RunResult = await run(
      { ...parts, halted },
      { ...runOptionsOf(options, target), changeSet: source.changeSet },
      signal,
    ).finally(() => ends.forEach((end) => end()));
    if (result.outcome !== 'complete' && result.outcome !== 'dry_run') halt();
    const [json, words] = endingOf(target, journal.state, result);
    return { target: target.name, harm, code: exitCodeOf(result), json, words };
  };
  return inService(target, source, options, job).catch((error: unknown) => {
    halt();
    note(`${target.name}: ${messageOf(error)}`);
    return { target: target.name, harm: harm ?? messageOf(error), code: EXIT.error, words: messageOf(error) };
  });
}

async function applyToAll(targets: Target[], source: Source, options: ApplyOptions): Promise<void> {
  const signal = stopSignal();
  const results: HostResult[] = [];
  const left = await rollOut(targets, options, async (target, halt, halted) => {
    results.push(await applyAmong(target, source, options, signal, halt, halted));
  });
  const notBegun = left.map(({ name }) => name);
  const codes = [...results.map(({ code }) => code), ...left.map(() => EXIT.findingsOpen)];
  process.exitCode = codes.includes(EXIT.error) ? EXIT.error : Math.max(...codes);
  const hosts = results.map(({ target, harm, json }) => ({ ...json, target, harm }));
  report(options, { targets: hosts, notBegun }, () =>
    [
      ...results.map(({ target, words }) => `\n${target}\n${indent(words.trim())}`),
      ...results.flatMap(({ target, harm }) =>
        harm ? `\nThe roll-out stopped at ${target}: ${oneLine(harm, 300)}` : [],
      ),
      ...(left.length > 0 ? [`Not begun: ${notBegun.join(', ')}.`] : []),
    ].join('\n'),
  );
}

export function registerApply(program: Command, host: Host): void {
  const command = reporting(program, 'apply', 'put the latest change set on a server in service, and rewind nothing');
  withConsents(withScope(command))
    .option('--from <target>', 'use the change set of this target')
    .option('--to <target...>', 'apply it to these targets, in this order, and stop at the first harm')
    .option('--canaries <number>', 'with --to, how many go first, one by one', parseCount, 1)
    .option('--at-a-time <number>', 'with --to, how many of the others at once', parseCount, 1)
    .action(async (given: ApplyOptions) => {
      const options = { ...given, model: false, upstream: true, memory: false };
      if (options.atATime < 1) throw new Refusal('--at-a-time is 0.', 'Give 1 or more.');
      const origin = await host.target({ target: options.from });
      const set = setOf(await origin.readState(), origin.name);
      const source = { origin, set, changeSet: { id: set.id, from: origin.name } };
      const names = options.to ? [...new Set(options.to.flatMap((list) => list.split(',')))] : [undefined];
      const targets = await Promise.all(names.map((target) => host.target({ target })));
      if (!options.dryRun) for (const target of targets) requireApproved(source, target);
      const [only] = targets;
      if (options.to || !only) return applyToAll(targets, source, options);
      await inService(only, source, options, async (parts) => {
        const result = await work(only, parts, options, { changeSet: source.changeSet });
        const [json, words] = endingOf(only, parts.journal.state, result);
        report(options, json, () => words);
        process.exitCode = exitCodeOf(result);
      });
    });
}
