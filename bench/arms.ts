/** An arm is one way to harden a case. An arm that has less than the whole product withholds the rest from outside. */
import type { Limits } from '../appliance/limits.js';
import type { Parts } from '../appliance/loop/parts.js';
import { Memory } from '../appliance/memory/memory.js';
import type { WorkQueue } from '../appliance/skill.js';
import { sha256 } from '../appliance/support/digest.js';
import type { ArmId } from './command.js';

export interface Arm {
  id: ArmId;
  name: string;
  model?: boolean;
  /** It goes on from where this one stopped, as a run does. */
  after?: Arm;
  /** It applies the changes that this one made, in place of finding its own. */
  applies?: Arm;
  limits?: Partial<Limits>;
  queue?: (whole: WorkQueue) => WorkQueue;
  /** Withholds proven fixes and the lessons of other rules. */
  noMemory?: boolean;
  /** It starts with the lessons that this one left on the tuning set. */
  taughtBy?: Arm;
}

/** Many failures in one run are what a scenario is for, and must not close the gates. */
const UNGATED = { gate_samples: 1_000_000 };

function withoutDerivation(queue: WorkQueue): WorkQueue {
  return {
    obstacle: queue.obstacle.bind(queue),
    cleared: queue.cleared.bind(queue),
    fixes: queue.fixes.bind(queue),
    review: queue.review.bind(queue),
    brief: async (...args) => ({ ...(await queue.brief(...args)), derived: undefined }),
  };
}

export const OSCAP: Arm = { id: 'oscap', name: 'oscap --remediate' };
const NO_MODEL: Arm = { id: 'stigwright', name: 'stigwright --no-model' };

/** For the whole profile. */
export const TOOLS: Arm[] = [
  OSCAP,
  NO_MODEL,
  { id: 'with-model', name: 'stigwright', model: true },
  { id: 'apply', name: 'stigwright apply', applies: NO_MODEL },
];

const rung = (arm: Arm): Arm => ({ ...arm, noMemory: !arm.taughtBy, limits: { ...UNGATED, ...arm.limits } });

const DERIVATION = rung({ id: 'derivation', name: 'derivation' });
const ONE_TRY = rung({
  id: 'one-try',
  name: 'the model in one try',
  model: true,
  after: DERIVATION,
  limits: { rounds: 1, drafts_per_round: 1, reflections: 0 },
});
const REFLECTION = rung({ id: 'reflection', name: 'with reflection', model: true, after: ONE_TRY });

/** For the scenarios. */
export const LADDER: Arm[] = [
  rung({ id: 'content', name: "the content's fix", queue: withoutDerivation }),
  DERIVATION,
  ONE_TRY,
  rung({ id: 'retries', name: 'with retries', model: true, after: ONE_TRY, limits: { reflections: 0 } }),
  REFLECTION,
  rung({ id: 'lessons', name: 'with lessons', model: true, after: DERIVATION, taughtBy: REFLECTION }),
];

/** One arm with one seed and one model. */
export interface Turn {
  arm: Arm;
  /** With 0, the model is asked as any run asks it, and no reply is shared. */
  seed: number;
  modelName?: string;
  /** The turns whose lessons it starts with, by their folders under --out. */
  teachers?: string[];
}

/** Its folder under that of the case. It differs wherever the result could. */
export function nameOf({ arm, seed, modelName = '', teachers }: Turn): string {
  if (!arm.model) return arm.id;
  return [arm.id, seed, sha256(JSON.stringify([modelName, teachers])).slice(0, 8)].join('-');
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

export function equip(parts: Parts, arm: Arm): void {
  parts.limits = { ...parts.limits, ...arm.limits };
  if (arm.queue) parts.workspace.queue = arm.queue(parts.workspace.queue);
  if (!arm.after) return;
  const spent = [...parts.journal.state.blockers.values()].filter(({ kind }) => kind === 'dead_letter');
  for (const item of spent.flatMap(({ items }) => [...items]))
    parts.journal.append({ type: 'woken', item, reason: 'This arm gives it more tries' });
}

/** Gives `pupil` the lessons in another memory's file, with their credit, as if it had learnt them itself. */
export function teach(pupil: Memory, file: string): void {
  const teacher = new Memory(file);
  for (const { wins, losses, retiredBy, ...lesson } of teacher.lessons()) {
    const id = pupil.addLesson(lesson);
    for (let attempt = 0; attempt < wins + losses; attempt++)
      pupil.credit(id, { journal: file, attempt }, attempt < wins, Number.MAX_SAFE_INTEGER);
    if (retiredBy !== null) pupil.retire(id, retiredBy);
  }
  teacher.close();
}
