/** Each arm is a real run, with a part of the ladder withheld. */
import { type Limits, type Model, type Parts, type WorkQueue, sha256 } from '../../../../appliance/sdk.js';
import type { ArmId } from '../command.js';

export interface Arm {
  id: ArmId;
  name: string;
  model?: boolean;
  /** It goes on from where this one stopped, as a run does. */
  after?: Arm;
  limits?: Partial<Limits>;
  /** It starts with the lessons that the tuning set taught. */
  taught?: boolean;
}

const CONTENT: Arm = { id: 'content', name: "the content's fix" };
const DERIVATION: Arm = { id: 'derivation', name: 'derivation' };
const ONE_TRY: Arm = {
  id: 'one-try',
  name: 'the model in one try',
  model: true,
  after: DERIVATION,
  limits: { rounds: 1, drafts_per_round: 1, reflections: 0 },
};
const RETRIES: Arm = { id: 'retries', name: 'with retries', model: true, after: ONE_TRY, limits: { reflections: 0 } };
export const REFLECTION: Arm = { id: 'reflection', name: 'with reflection', model: true, after: ONE_TRY };
const LESSONS: Arm = { id: 'lessons', name: 'with lessons', model: true, after: DERIVATION, taught: true };
export const ARMS = [CONTENT, DERIVATION, ONE_TRY, RETRIES, REFLECTION, LESSONS];

/** One arm with one seed and one model. */
export interface Turn {
  arm: Arm;
  seed: number;
  modelName?: string;
}

export function turnBefore({ arm: { after }, seed, modelName }: Turn): Turn | undefined {
  return after && (after.model ? { arm: after, seed, modelName } : { arm: after, seed: 0 });
}

/** A whole seed comes before the next, so that a benchmark that is cut short can compare its arms. */
export function turnsOf(arms: Arm[], seeds: number[], modelName?: string): Turn[] {
  return [
    ...arms.filter(({ model }) => !model).map((arm) => ({ arm, seed: 0 })),
    ...seeds.flatMap((seed) => arms.filter(({ model }) => model).map((arm) => ({ arm, seed, modelName }))),
  ];
}

/** Many failures in one run are what a scenario is for, and must not close the gates. */
const UNGATED = { gate_samples: 1_000_000 };

function withoutDerivation(queue: WorkQueue): WorkQueue {
  return {
    obstacle: queue.obstacle.bind(queue),
    cleared: queue.cleared.bind(queue),
    fixes: queue.fixes.bind(queue),
    review: queue.review.bind(queue),
    brief: async (item, signal) => ({ ...(await queue.brief(item, signal)), derived: undefined }),
  };
}

/** A request's seed depends only on its words and on how often they were sent, so that arms can share a reply. */
export function seededBy(seed: number, model: Model): Model {
  const sent = new Map<string, number>();
  return {
    ...model,
    complete(request, signal) {
      const times = (sent.get(request.prompt) ?? 0) + 1;
      sent.set(request.prompt, times);
      const own = parseInt(sha256(`${seed} ${times} ${request.prompt}`).slice(0, 7), 16);
      return model.complete({ ...request, seed: own }, signal);
    },
  };
}

export function equip(parts: Parts, arm: Arm, model: Model | undefined): void {
  parts.limits = { ...parts.limits, ...UNGATED, ...arm.limits };
  parts.model = model;
  const spent = [...parts.journal.state.blockers.values()].filter(({ kind }) => kind === 'dead_letter');
  for (const item of spent.flatMap(({ items }) => [...items]))
    parts.journal.append({ type: 'woken', item, reason: 'This arm gives it more tries' });
  if (arm === CONTENT) parts.workspace.queue = withoutDerivation(parts.workspace.queue);
}
