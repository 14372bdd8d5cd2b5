import { postMortem } from '../../evidence/post-mortem.js';
import { approvedPlanOf } from '../../fleet/waits.js';
import type { Attempt, ItemRecord, ItemResult } from '../../journal/state.js';
import { statusOf } from '../../journal/status.js';
import { resultOf, resultsOf } from '../../journal/views.js';
import { keyOf } from '../../journal/answer.js';
import { utc } from '../../pages/format.js';
import type { Section } from '../../pages/views.js';
import { rulesByItem } from '../../standing/items.js';
import { type TargetStanding, standingOf } from '../../standing/standing.js';
import type { AttemptView, Difference, Edge, ItemView, Lesson, PostMortem, Standing } from '../api.js';
import type { History } from './history.js';

export function itemsOf(history: History): ItemView[] {
  return resultsOf(history.state, history.run).map((result) => itemView(history, result));
}

function itemView(history: History, result: ItemResult): ItemView {
  const record = history.state.items.get(result.id);
  const item = history.recordOf(result.id)?.item;
  const edges = (kind: Edge['kind'], ids: (string | undefined)[] = []): Edge[] =>
    [...new Set(ids)].flatMap((to) => (to === undefined ? [] : { to, kind }));
  const culprits = record?.harmedBy.filter((attempt) => attempt.run === history.run.id).map((attempt) => attempt.item);
  return {
    ...result,
    status: statusOf(result.state, result.blockerKind),
    family: item?.family ?? '',
    aliases: item?.aliases ?? [],
    edges: [
      ...edges('requires', [...(item?.requires ?? []), history.prerequisites.get(result.id)]),
      ...edges('conflicts', item?.conflicts),
      ...edges('harmed_by', culprits),
    ],
  };
}

/** By any of its names. The latest run also shows what lay outside its scope. */
function resultNamed(history: History, name: string): ItemResult | undefined {
  const { state, run } = history;
  const others = run === state.run ? [...state.items.values()].flatMap((record) => resultOf(state, record) ?? []) : [];
  const results = [...resultsOf(state, run), ...others];
  const answers = ({ id, name: own }: ItemResult): boolean =>
    [own, ...(history.recordOf(id)?.item.aliases ?? [])].some((one) => keyOf(one) === keyOf(name));
  return results.find(({ id }) => id === name) ?? results.find(answers);
}

function proofOf(attempts: Attempt[], record: ItemRecord | undefined): PostMortem['proof'] {
  const proof = record ? record.proof : attempts.findLast((attempt) => attempt.proof)?.proof;
  if (!proof) return null;
  const warnings = proof.checks.filter(({ status }) => status !== 'ok');
  return { at: proof.survey?.at ?? proof.at, restart: proof.restart?.detail ?? null, warnings };
}

/** As the run's report tells it: under today's answers for the latest run, and under its own for an earlier one. */
function storyOf(history: History, item: string, today: TargetStanding): Section[] {
  const { state, run } = history;
  const standing =
    run === state.run ? today : standingOf({ ...state, run, survey: run.after }, state.answers, state.at);
  const record = history.recordOf(item);
  return record ? postMortem(record, state, utc, rulesByItem(standing).get(item)) : [];
}

/** An item's story up to the end of a run. Only in the latest run is there anything to act on. */
export function postMortemOf(
  history: History,
  name: string,
  lessons: Lesson[],
  today: TargetStanding,
): PostMortem | undefined {
  const { state, run } = history;
  const result = resultNamed(history, name);
  if (!result) return undefined;
  const { id } = result;
  const item = itemView(history, result);
  const record = run === state.run ? state.items.get(id) : undefined;
  const attempts = [...state.attempts.values()].filter(
    (attempt) => attempt.item === id && attempt.run <= run.id && (attempt.applied || attempt.outcome !== 'released'),
  );
  const read = new Set(attempts.flatMap((attempt) => attempt.lessons ?? []));
  return {
    item,
    story: storyOf(history, id, today),
    facts: history.recordOf(id)?.item.facts ?? {},
    found: record?.found ?? run.before?.grading.grades.find((grade) => grade.item === id) ?? null,
    grade: run.after?.grading.grades.find((grade) => grade.item === id) ?? null,
    proof: item.state === 'FIXED' ? proofOf(attempts, record) : null,
    attempts: attempts.map(attemptView),
    refusals: record?.refusals.map(({ reason, reply }) => ({ reason, reply })) ?? [],
    lessons: lessons.filter(
      (lesson) => read.has(lesson.id) || (lesson.item === id && lesson.journal === state.journal),
    ),
    held: (item.blockerKind === 'approval' ? record?.candidate?.attempt : undefined) ?? null,
    approved: (record && approvedPlanOf(record)?.attempt) ?? null,
    reopenable: record?.blocker !== undefined && item.blockerKind !== 'approval',
  };
}

function attemptView(source: Attempt): AttemptView {
  const { attempt, run, at, origin, outcome, grade, reverted, approvedBy, lesson, applied, failure } = source;
  return {
    ...{ attempt, run, at, origin, outcome, grade, reverted, approvedBy, lesson },
    text: source.change.text,
    output: applied?.output ?? '',
    effects: applied?.effects ?? [],
    checks: source.checks.filter((check) => check.status !== 'ok'),
    batch: source.batch.length,
    tokens: source.calls.reduce(
      (sum, { completion }) => sum + completion.promptTokens + completion.completionTokens,
      0,
    ),
    triage: source.triage,
    reason: failure?.reason ?? source.note,
    diagnostics: failure?.diagnostics,
  };
}

/** The items that two runs left differently. One that a run was not asked to fix is compared by its verdict alone. */
export function differences(older: History, newer: History): Difference[] {
  const [from, to] = [standings(older), standings(newer)];
  const absent: Standing = { verdict: null, status: null };
  return [...new Map([...from, ...to])].flatMap(([id, { name, title }]) => {
    const [was, is] = [from.get(id)?.standing ?? absent, to.get(id)?.standing ?? absent];
    const moved = was.status !== null && is.status !== null && was.status !== is.status;
    return moved || was.verdict !== is.verdict ? { id, name, title, from: was, to: is } : [];
  });
}

function standings(history: History): Map<string, { name: string; title: string; standing: Standing }> {
  const { items = [], grades = [] } = history.run.after?.grading ?? {};
  const verdicts = new Map(grades.map((grade) => [grade.item, grade.verdict]));
  const surveyed = items.map((item) => ({ ...item, verdict: verdicts.get(item.id) ?? null, status: null }));
  return new Map(
    [...surveyed, ...itemsOf(history)].map(({ id, name, title, verdict, status }) => [
      id,
      { name, title, standing: { verdict, status } },
    ]),
  );
}
