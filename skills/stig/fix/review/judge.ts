import type { Review } from '../../../../appliance/sdk.js';
import { bannedBecause } from './bans.js';
import { lineByLine, withCorrections, withFailingFiles, withSiblings } from './complete.js';
import { whyHarmful, whyNotGenuine } from './genuine.js';
import type { Need } from '../needs/need.js';
import { rehearseSteps } from './rehearsal.js';
import { type Situation, textsOf } from '../situation.js';
import { squeeze } from '../../subsystems/lines.js';
import { Plan, type Step, editsFile } from '../../subsystems/steps.js';

export type Judgement = { steps: Step[] } | Extract<Review, { refused: string }>;

function firstBan(steps: Step[], situation: Situation): string | undefined {
  const texts = textsOf(situation);
  return steps.map((step) => bannedBecause(step, editsFile(step) ? texts.get(step.path) : '')).find(Boolean);
}

function copiedExample(steps: Step[], needs: Need[]): string | undefined {
  const lines = steps.filter((step) => step.step === 'set_line');
  return needs
    .flatMap(({ doubt }) => doubt ?? [])
    .find(({ line, section }) => lines.some((step) => squeeze(step.line) === line && step.section === section))?.reason;
}

/** For an edit that goes before a known fix, and so need not satisfy the check itself. */
export function judgeAlone(steps: Step[], situation: Situation): Judgement {
  const { error } = Plan.safeParse({ steps });
  const banned = error ? undefined : firstBan(steps, situation);
  if (banned) return { refused: 'banned', reason: banned };
  const reason = error?.issues[0]?.message ?? whyHarmful(steps, situation);
  return reason ? { refused: 'invalid', reason } : { steps };
}

/** In order: is it a plan, is it allowed, is it a true fix, and can it pass? */
export function judge(plan: unknown, situation: Situation, needs: Need[]): Judgement {
  const written = (plan as { steps?: unknown } | null)?.steps;
  const parsed = Plan.safeParse({
    steps: Array.isArray(written) && written.flatMap(lineByLine).map((step) => withFailingFiles(step, needs)),
  });
  if (!parsed.success) {
    const problems = parsed.error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')}: ${message}`);
    return { refused: 'invalid', reason: problems.join('; ') };
  }
  const steps = withSiblings(withCorrections(parsed.data.steps, situation), situation);
  const banned = firstBan(steps, situation);
  if (banned) return { refused: 'banned', reason: banned };
  const reason = whyNotGenuine(steps, situation) ?? copiedExample(steps, needs);
  if (reason) return { refused: 'invalid', reason };
  const { result, unmet } = rehearseSteps(steps, situation);
  if (result !== 'fail') return { steps };
  // Rehearsal cannot see what a new package brings, nor what an edit does to a mount or a module.
  const installs = steps.some((step) => step.step === 'package' && step.state === 'installed') && needs.length > 1;
  if (installs || needs.some(({ shapes }) => !shapes)) return { steps };
  return { refused: 'futile', reason: `After this plan the check would still fail: ${unmet.slice(0, 3).join('; ')}` };
}
