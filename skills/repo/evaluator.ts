import {
  type Blobs,
  type Check,
  type Evaluator,
  type Grade,
  type Grading,
  Refusal,
  redact,
} from '../../appliance/sdk.js';
import type { Checker, Result } from './checker.js';
import type { RepoConfig } from './config.js';
import { type Finding, WHOLE_CHECK, itemOf } from './findings.js';
import type { Worktree } from './worktree.js';

const HIDES_OTHERS = /pars(?:e|ing) error|syntax ?error/i;
const TAIL = 2000;

function gradeOf(id: string, result: Result, exists: boolean): Grade {
  const grade = { item: id, unmet: [], basis: 'the check command' };
  const finding = result.findings.get(id);
  if (finding) {
    const place = (line: number): string => [finding.file, line].filter(Boolean).join(':');
    const unmet = finding.file
      ? finding.lines.map((line) => `${place(line)}: ${finding.message}`)
      : [`${finding.message}: ${result.output.slice(-TAIL)}`];
    return { ...grade, verdict: 'fail', unmet };
  }
  // A check that broke down says nothing about what it did not get to.
  if (result.code === undefined || result.findings.has(WHOLE_CHECK)) return { ...grade, verdict: 'inconclusive' };
  if (id === WHOLE_CHECK && result.code !== 0) return { ...grade, verdict: 'not_applicable' };
  return { ...grade, verdict: exists ? 'pass' : 'not_applicable' };
}

/** Findings that a change brought in. Those that a fixed syntax error had hidden are not its fault. */
function introduced(before: Result, after: Result): Finding[] {
  const unveiled = [...before.findings.values()]
    .filter(({ id, message }) => HIDES_OTHERS.test(message) && !after.findings.has(id))
    .map(({ file }) => file);
  return [...after.findings.values()].filter(
    ({ id, file, message, lines }) =>
      lines.length > (before.findings.get(id)?.lines.length ?? 0) &&
      (!unveiled.includes(file) || HIDES_OTHERS.test(message)),
  );
}

/** A known finding that comes back is left to its grade: a regression after a fix, and intended after an `undo`. */
function noNewFindings(before: Result, after: Result, seen: Checker['seen']): Check {
  const name = 'no new findings';
  const isBack = (id: string): boolean => id !== WHOLE_CHECK && seen.has(id) && !before.findings.has(id);
  const explained = before.code === 0 && after.code !== undefined && [...after.findings.keys()].some(isBack);
  if (after.code !== 0 && after.code !== before.code && !explained) {
    return { name, status: 'failed', detail: `The check ended in a new way: ${after.output.slice(-TAIL)}` };
  }
  const added = introduced(before, after)
    .filter(({ id }) => !isBack(id))
    .map(({ file, message }) => (file ? `${file}: ${message}` : message));
  return { name, status: added.length > 0 ? 'failed' : 'ok', detail: added.slice(0, 10).join('\n') };
}

export function createEvaluator(config: RepoConfig, tree: Worktree, checker: Checker, blobs: Blobs): Evaluator {
  async function grading(result: Result, signal: AbortSignal): Promise<Grading> {
    const tracked = await tree.tracked(signal);
    const known = [...checker.seen.values()];
    return {
      items: known.map(itemOf),
      grades: known.map(({ id, file }) => gradeOf(id, result, file === undefined || tracked.has(file))),
      artifacts: { 'check.txt': blobs.put(Buffer.from(result.output)) },
    };
  }

  return {
    async survey(signal) {
      const result = await checker.fresh(signal);
      if (result.code === undefined) {
        throw new Refusal(
          `The check command did not run to its end: ${result.output.slice(-TAIL)}`,
          'Correct repo.check or repo.timeout_seconds. List what it needs but git ignores in repo.link.',
        );
      }
      checker.remember(result.findings.values());
      return grading(result, signal);
    },

    /** One run of the command grades every item. New findings join at a survey, so that a bad edit adds none. */
    async grade(_items, _touched, signal) {
      return grading(await checker.current(signal), signal);
    },

    async health(signal) {
      const now = await checker.current(signal);
      const checks = [noNewFindings((await checker.committed(signal)) ?? now, now, checker.seen)];
      for (const command of config.health) {
        const { code, output } = await checker.run(command, signal);
        const name = redact(command.join(' ')).replace(/^sh -c /, '');
        checks.push(
          code === 0 ? { name, status: 'ok', detail: '' } : { name, status: 'failed', detail: output.slice(-TAIL) },
        );
      }
      return checks;
    },

    suspects: ({ checks, diagnostics = '' }, files) =>
      files.filter((file) => [diagnostics, ...checks.map(({ detail }) => detail)].some((text) => text.includes(file))),

    async diagnose(signal) {
      return (await checker.current(signal)).output.slice(-TAIL);
    },
  };
}
