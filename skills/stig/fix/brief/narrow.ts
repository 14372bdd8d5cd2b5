/** Asks the model only what is really open. */
import type { Json, Schema } from '../../../../appliance/sdk.js';
import type { Way } from '../derive.js';
import { distinct, exactly, planSchema } from '../grammar.js';
import type { Need } from '../needs/need.js';
import type { Step } from '../../subsystems/steps.js';

export interface Question {
  /** The needs that the model is told of. */
  asked: Need[];
  schema: Schema;
  /** The steps that meet the other needs, which join the model's. */
  given: Step[];
}

/** Undefined where some need is beyond the typed steps. Without `assisted`, nothing is worked out for the model. */
export function narrowDown({ needs, plans }: Way, assisted: boolean): Question | undefined {
  if (needs.some((need) => !need.shapes) || needs.every((need) => need.shapes?.length === 0)) return undefined;
  const sound = new Set(plans.flat().map((step) => JSON.stringify(step)));
  const waysOf = (need: Need): Step[][] =>
    distinct(need.candidates.map(({ steps }) => steps)).filter(
      (steps) => plans.length === 0 || steps.every((step) => sound.has(JSON.stringify(step))),
    );
  const open = assisted ? needs.filter((need) => waysOf(need).length !== 1) : [];
  // With nothing open, the derived plan has been tried by the time that the model is asked.
  if (open.length === 0) return { asked: needs, schema: freely(needs), given: [] };
  const given = needs.flatMap((need) => (open.includes(need) ? [] : waysOf(need).flat()));
  const choices = open.flatMap(waysOf);
  const choosing = plans.length > 0 && choices.every((steps) => steps.length === 1);
  const schema = choosing ? planSchema(choices.flat().map(exactly), open.length, open.length) : freely(open);
  return { asked: open, schema, given };
}

/** How many steps the needs take at the least (0) or at the most (1). */
export function stepsFor(needs: Need[], end: 0 | 1): number {
  return needs.reduce((sum, { size }) => sum + (size?.[end] ?? 1), 0);
}

function freely(needs: Need[]): Schema {
  return planSchema(
    needs.flatMap((need) => need.shapes ?? []),
    stepsFor(needs, 0),
    stepsFor(needs, 1),
  );
}

/** A package comes before the edits to its files, and a service after them. */
export function withGiven(plan: Json, given: Step[]): unknown {
  const written: unknown = (plan as { steps?: unknown } | null)?.steps;
  if (!Array.isArray(written) || written.length === 0) return plan;
  const late = given.filter(({ step }) => step === 'service');
  return { steps: [...given.filter((step) => !late.includes(step)), ...(written as unknown[]), ...late] };
}
