/** Each arm is a real run, with a part of the ladder withheld. */
import { type Limits, type Model, type Parts, type WorkQueue, sha256 } from '../../../../appliance/sdk.js';

export interface Arm {
  name: string;
  /** An arm with the model goes on from where derivation stopped, as a run does. */
  model?: boolean;
  limits?: Partial<Limits>;
  /** It starts with the lessons that the tuning set taught. */
  taught?: boolean;
}

export const CONTENT: Arm = { name: "the content's fix" };
export const DERIVATION: Arm = { name: 'derivation' };
const ONE_TRY: Arm = {
  name: 'the model in one try',
  model: true,
  limits: { rounds: 1, drafts_per_round: 1, reflections: 0 },
};
const RETRIES: Arm = { name: 'with retries', model: true, limits: { reflections: 0 } };
export const REFLECTION: Arm = { name: 'with reflection', model: true };
const LESSONS: Arm = { ...REFLECTION, name: 'with lessons', taught: true };
export const ARMS = [CONTENT, DERIVATION, ONE_TRY, RETRIES, REFLECTION, LESSONS];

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
  if (arm === CONTENT) parts.workspace.queue = withoutDerivation(parts.workspace.queue);
}
