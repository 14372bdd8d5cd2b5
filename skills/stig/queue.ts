import type { Brief, Change, Json, Obstacle, Review, WorkQueue } from '../../appliance/skill.js';
import type { Catalogue } from './catalogue.js';
import type { Decisions } from './decisions.js';
import { upstreamFix } from './fixes.js';
import type { Planner } from './plan/planner.js';
import type { Redactor } from './redact.js';
import { NO_REPOSITORY, type Repository } from './repository.js';
import type { Grader } from './scan/grader.js';

interface Parts {
  catalogue: Catalogue;
  decisions: Decisions;
  operatorFixes: Map<string, Change>;
  repository: Repository;
  grader: Grader;
  planner: Planner;
  redactor: Redactor;
}

export class StigQueue implements WorkQueue {
  constructor(private readonly parts: Parts) {}

  obstacle(item: string): Promise<Obstacle | undefined> {
    const { catalogue, decisions, operatorFixes } = this.parts;
    const rule = catalogue.rule(item);
    // An operator who writes the fix has made the decision.
    return Promise.resolve(
      decisions.waiver(rule, new Date()) ?? (operatorFixes.has(item) ? undefined : decisions.awaited(rule)),
    );
  }

  async cleared(key: string, signal: AbortSignal): Promise<boolean> {
    return key === NO_REPOSITORY.key && (await this.parts.repository.available(signal));
  }

  fixes(item: string): Promise<{ operator?: Change; upstream?: Change }> {
    const { catalogue, decisions, operatorFixes } = this.parts;
    const rule = catalogue.rule(item);
    // Should the operator's fix fail, the content's would still write its placeholder for the site's value.
    return Promise.resolve({
      operator: operatorFixes.get(item),
      upstream: decisions.awaited(rule) ? undefined : upstreamFix(rule),
    });
  }

  async brief(item: string, signal: AbortSignal): Promise<Brief> {
    const { catalogue, grader, planner, redactor } = this.parts;
    const rule = catalogue.rule(item);
    const brief = await planner.brief(rule, await grader.evidenceFor(rule, signal), signal);
    return { ...brief, task: redactor.text(brief.task) };
  }

  review(item: string, plan: Json, signal: AbortSignal): Promise<Review> {
    return this.parts.planner.review(this.parts.catalogue.rule(item), plan, signal);
  }
}
