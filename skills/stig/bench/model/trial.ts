/** One arm's drafts for one rule. It replays from stored replies and verdicts, and stops where it needs the guest. */
import {
  type Completion,
  type Limits,
  type Model,
  type Reply,
  type Situation,
  Roles,
} from '../../../../appliance/sdk.js';
import { Planner, type PlannerOptions } from '../../fix/planner.js';
import { describeStep, type Step } from '../../subsystems/steps.js';
import type { Redactor } from '../../secrets/redactor.js';
import type { Guest } from '../../host/ssh/types.js';
import { randomSampler, seeded } from './sampler.js';
import type { Problem } from './survey.js';

export interface Arm {
  name: string;
  author: 'model' | 'sampler' | 'derivation';
  briefing: NonNullable<PlannerOptions['briefing']>;
  reflects?: boolean;
  remembers?: boolean;
}

/** A plan that review lets through. */
export interface Proposal {
  item: string;
  steps: Step[];
  /** Rehearsal has shown that it alone satisfies the check. */
  rehearsed: boolean;
}

export interface Verdict {
  fixed: boolean;
  reason: string;
  output: string;
}

export interface Draft {
  reply: string;
  /** The Reflector's words on the draft before it, which were in its prompt. */
  lesson?: string;
  outcome: 'fixed' | 'unconfirmed' | 'failed' | 'futile' | 'invalid' | 'banned' | 'degraded';
  reason: string;
  proposal?: Proposal;
}

export interface Trial {
  rule: string;
  arm: string;
  /** Those learnt on other rules. */
  lessons: string[];
  drafts: Draft[];
  calls: Completion[];
}

export interface Stage {
  model: Model;
  limits: Limits;
  /** The planner wants one, and never reaches it: the files come from the survey, and the Worker may not inspect. */
  guest: Guest;
  redactor: Redactor;
  verdictOf: (proposal: Proposal) => Verdict | undefined;
  signal: AbortSignal;
}

export async function play(arm: Arm, problem: Problem, lessons: string[], stage: Stage): Promise<Trial> {
  const { rule, site, system, files } = problem;
  const { guest, signal } = stage;
  const planner = new Planner({
    guest,
    read: () => Promise.resolve(files),
    siteValues: () => site,
    system: () => system,
    briefing: arm.briefing,
    derive: arm.author === 'derivation',
  });
  const written = await planner.brief(rule, problem.evidence, signal);
  const brief = { ...written, task: stage.redactor.text(written.task), inspection: undefined };
  const trial: Trial = { rule: rule.shortId, arm: arm.name, lessons, drafts: [], calls: [] };

  function assess(reply: Reply): Draft & { output?: string } {
    if ('degraded' in reply) return { reply: reply.text, outcome: 'degraded', reason: reply.degraded };
    const judgement = planner.foresee(rule, reply.json);
    if ('refused' in judgement) return { reply: reply.text, outcome: judgement.refused, reason: judgement.reason };
    const proposal = { item: rule.id, steps: judgement.steps, rehearsed: judgement.foreseen === 'pass' };
    const verdict = stage.verdictOf(proposal);
    const outcome = verdict ? (verdict.fixed ? 'fixed' : 'failed') : 'unconfirmed';
    return { reply: reply.text, outcome, reason: verdict?.reason ?? '', output: verdict?.output, proposal };
  }

  if (arm.author === 'derivation') {
    if (brief.derived) trial.drafts.push(assess({ text: JSON.stringify(brief.derived), json: brief.derived }));
    return trial;
  }

  const model = arm.author === 'model' ? stage.model : randomSampler;
  const cold: Situation = { title: rule.title, lessons, earlier: [] };
  let last: (Draft & { output?: string }) | undefined;
  // Why a plan failed is the check's finding, and no part of the rule's text. So that arm has nothing to redraft from.
  const drafts = arm.briefing === 'full' ? stage.limits.drafts_per_round : 1;
  while (trial.drafts.length < drafts) {
    const tries = trial.drafts.length;
    // A seed of the rule and the draft alone makes equal prompts into equal requests, whatever the arm.
    const roles = (): Roles =>
      new Roles(model, stage.limits, seeded(`${rule.id} ${tries}`), signal, (call) =>
        trial.calls.push(call.completion),
      );
    let situation = cold;
    let lesson: string | undefined;
    if (last) {
      const { reason } = last;
      const change = last.proposal?.steps.map(describeStep).join('\n') ?? last.reply;
      const failed = { change, output: last.output ?? '', reason, lesson: '' };
      if (arm.reflects) lesson = await roles().reflect({ ...cold, failed });
      const told = last.proposal ? failed : { change: '', output: '', reason: '' };
      const refusal = last.proposal ? undefined : reason;
      situation = { ...cold, failed: { ...told, lesson: lesson ?? '' }, refusal };
    }
    last = { ...assess(await roles().work(brief, situation, tries, () => Promise.resolve(''))), lesson };
    trial.drafts.push(last);
    if (last.outcome === 'fixed' || last.outcome === 'unconfirmed') break;
  }
  return trial;
}
