import type {
  Applied,
  Appraisal,
  Blobs,
  Brief,
  Change,
  Json,
  Obstacle,
  Review,
  Setback,
  WorkQueue,
} from '../../appliance/sdk.js';
import type { Applicability } from './grading/applicability.js';
import type { ManualValues } from './reports/manual/prevail.js';
import { waitFor } from './subsystems/subsystem.js';
import { type Viewpoint, viewOf } from './subsystems/effect.js';
import { ABSENT, appraiseRecord, appraiseWords, isByStructure } from './undo/appraise.js';
import { loadRecord } from './undo/record.js';
import type { UndoLog } from './undo/undo-log.js';
import type { Inventory } from './undo/inventory.js';
import { adapt, finished, lentBy } from './fix/adapt.js';
import { distinct } from './fix/grammar.js';
import { proseOf } from './fix/rule-text.js';
import { type View, NoAnswer } from './subsystems/evidence.js';
import type { Lacks } from './subsystems/lacks.js';
import { everyOf } from './subsystems/index.js';
import { type Catalogue, testsOf, withCounterparts } from './fix/rules/catalogue.js';
import type { Rule } from './scap/content/types.js';
import { onlyAnExample, otherRelease, releaseTests } from './fix/rules/for-a-person.js';
import { explain } from './scap/oval/explain.js';
import type { Decisions } from './fix/rules/decisions.js';
import { upstreamFix } from './fix/fixes.js';
import { repeats } from './fix/repeats.js';
import { isVerbatim } from './fix/review/faithful.js';
import type { Briefed, Briefing, Clearing, Evidence, Planner } from './fix/planner.js';
import { type Step, StepsBody, changeOf, quotesSecret } from './subsystems/steps.js';
import type { Images } from './undo/images.js';
import { BARRED, NO_REPOSITORY, type Repository } from './subsystems/packages/repository.js';
import { WOULD_REMOVE } from './subsystems/packages/simulate.js';
import type { Abilities } from './scap/scan/abilities.js';
import { isReadyMade, wasDefeated } from './fix/leads/leads.js';
import type { Cures } from './grading/cures.js';
import type { Grader } from './grading/grader.js';

/** In characters. Such a script starts a hundred processes or more, where a typed step starts a few. */
const LONG_SCRIPT = 5000;
const hasLongScript = ({ fix }: Rule): boolean => (fix?.script.length ?? 0) >= LONG_SCRIPT;

const ONLY_WAIVED: Review = { refused: 'futile', reason: 'It changes only what is waived.' };

interface Parts extends Viewpoint {
  inventory: Inventory;
  abilities: Abilities;
  lacks: Lacks;
  catalogue: Catalogue;
  decisions: Decisions;
  operatorFixes: Map<string, Change>;
  repository: Repository;
  grader: Grader;
  cures: Cures;
  planner: Planner;
  images: Images;
  blobs: Blobs;
  log: UndoLog;
  applicability: Applicability;
  manualValues?: ManualValues;
}

interface ForReview extends Briefed {
  /** A plan is written for the first content's check. The fixes of the counterparts that fail go before it. */
  lent: Step[];
  /** The fix that follows an edit that clears its way: the first that satisfied the scanner, or else the content's. */
  known?: Step[];
}

export class StigQueue implements WorkQueue {
  /** It keeps its answers until the guest changes, since many rules have one prerequisite. */
  private view?: View;

  constructor(private readonly parts: Parts) {}

  notice(): void {
    this.view = undefined;
  }

  async obstacle(item: string, signal: AbortSignal): Promise<Obstacle | undefined> {
    const { catalogue, decisions, operatorFixes } = this.parts;
    const rule = catalogue.rule(item);
    const waiver = decisions.waiver(rule, new Date());
    // An operator who writes the fix has made the decision.
    if (waiver || operatorFixes.has(item)) return waiver;
    const decided =
      this.parts.lacks.obstacleTo(testsOf(rule.checks)) ??
      decisions.awaited(rule) ??
      this.unverifiable(rule) ??
      this.parts.manualValues?.conflict(rule);
    return (
      decided ??
      (await this.withoutComponent(rule, signal)) ??
      (await this.forOtherRelease(rule, signal)) ??
      (await this.lacking(rule, signal)) ??
      (await this.inDoubt(rule, signal))
    );
  }

  async cleared(key: string, signal: AbortSignal): Promise<boolean> {
    // A simulation costs little, so the fix is simply tried again.
    if (key.startsWith(WOULD_REMOVE)) return true;
    return [NO_REPOSITORY.key, BARRED.key].includes(key) && (await this.parts.repository.available(signal));
  }

  fixes(item: string): Promise<{ operator?: Change; upstream?: Change }> {
    const { catalogue, operatorFixes, grader } = this.parts;
    const [rule, own] = [catalogue.rule(item), operatorFixes.get(item)];
    return Promise.resolve({
      operator: own && finished(own, grader.finishes.get(item) ?? []),
      upstream: this.withholds(rule) ? undefined : upstreamFix(rule),
    });
  }

  async adapted(item: string, signal: AbortSignal): Promise<Change | undefined> {
    const { catalogue, grader, inventory } = this.parts;
    const rule = catalogue.rule(item);
    const cures = this.parts.cures.of(item);
    // Where the scanner passes the guest as it is, the gaps are all that is left to close.
    const evidence = cures.length > 0 ? await grader.evidenceFor(rule, signal) : undefined;
    const gaps = evidence?.failing?.length ? [] : (evidence?.notInEffect ?? []);
    if (gaps.length > 0)
      return this.changeOf(
        rule,
        gaps.flatMap(({ cure = [] }) => cure),
      );
    await inventory.refresh('configuration', signal);
    const offered = this.withholds(rule) ? { ...rule, fix: undefined, counterparts: [] } : rule;
    return this.changeOf(rule, adapt(offered, inventory, cures));
  }

  /** The rule's own lines, written as they stand, in place of a long script that comes to the same. */
  async shortcut(item: string, signal: AbortSignal): Promise<Change | undefined> {
    const { catalogue, grader } = this.parts;
    const rule = catalogue.rule(item);
    if (!hasLongScript(rule)) return undefined;
    const stage = catalogue.items.find(({ id }) => id === item)?.stage;
    const mates = catalogue.items.filter((other) => other.stage === stage).map(({ id }) => catalogue.rule(id));
    await grader.gather(mates.filter(hasLongScript), signal);
    const { derived, forReview } = await this.brief(item, signal);
    // The rule's own lines are likely to satisfy its counterparts too. If not, their scripts come next.
    const review = derived === undefined ? undefined : this.judge(rule, derived, { ...forReview, lent: [] });
    if (!review || !('change' in review)) return undefined;
    return isVerbatim(StepsBody.parse(review.change.body).steps, rule) ? review.change : undefined;
  }

  async brief(item: string, signal: AbortSignal, drafts = 0): Promise<Briefing & { forReview: ForReview }> {
    const { catalogue, grader, planner } = this.parts;
    const rule = catalogue.rule(item);
    const evidence = await grader.evidenceFor(rule, signal);
    const brief = await planner.brief(rule, evidence, signal, drafts);
    return { ...brief, forReview: { ...brief.forReview, lent: this.lentTo(rule, evidence) } };
  }

  async rebrief(item: string, setbacks: Setback[], signal: AbortSignal, drafts = 0): Promise<Brief> {
    const { catalogue, grader, planner, inventory } = this.parts;
    const rule = catalogue.rule(item);
    const evidence = await grader.evidenceFor(rule, signal);
    const brief = await planner.rebrief(rule, evidence, setbacks, signal, drafts);
    await inventory.refresh('configuration', signal);
    const fixes = setbacks.filter(isReadyMade);
    const known = fixes.find(wasDefeated) ?? fixes.find(({ origin }) => origin === 'upstream');
    const upstream = known?.origin === 'upstream' && !this.withholds(rule) ? lentBy([rule], inventory) : undefined;
    const steps = upstream ?? StepsBody.safeParse(known?.change?.body).data?.steps;
    const forReview: ForReview = { ...brief.forReview, lent: this.lentTo(rule, evidence), known: steps };
    return { ...brief, forReview };
  }

  review(item: string, plan: Json, _signal: AbortSignal, { forReview }: Brief): Promise<Review> {
    return Promise.resolve(this.judge(this.parts.catalogue.rule(item), plan, forReview as ForReview));
  }

  repeats(change: Change, failed: { change: Change; applied: Applied }): boolean {
    return repeats(change, failed);
  }

  appraise(change: Change, applied?: Applied): Appraisal {
    return applied?.undo
      ? appraiseRecord(loadRecord(this.parts.blobs, applied.undo), change, applied.effects)
      : appraiseWords(change);
  }

  async misfits(change: Change, versions: Appraisal['versions'], signal: AbortSignal): Promise<string[]> {
    if (isByStructure(change)) return [];
    const { inventory, images, log } = this.parts;
    await inventory.refresh('configuration', signal);
    return Object.entries(versions).flatMap(([resource, known]) => {
      const path = inventory.real(resource.slice('file:'.length));
      const now = inventory.file(path);
      // Older records name a file with a secret by its true digest.
      const names = now?.digest ? [images.recordedDigest(path, now.digest), now.digest] : now ? [] : [undefined];
      const fits = names.flatMap((name) => log.ancestry(path, name)).some((digest) => known.includes(digest ?? ABSENT));
      return fits ? [] : path;
    });
  }

  private lentTo(rule: Rule, { failing = [] }: Evidence): Step[] {
    const dissenters = failing.filter((one) => one !== rule && !this.withholds(rule));
    return lentBy(dissenters, this.parts.inventory);
  }

  private judge(rule: Rule, plan: Json, briefed: ForReview): Review {
    const { planner, cures } = this.parts;
    const clearing = planner.clearing(briefed, plan);
    if (clearing) return 'refused' in clearing ? clearing : this.withKnownFix(rule, clearing, briefed);
    const review = planner.review(briefed, plan);
    if (!('change' in review)) return review;
    const { steps } = StepsBody.parse(review.change.body);
    const change = this.changeOf(rule, [...briefed.lent, ...steps, ...cures.of(rule.id)]);
    return change ? { change: { ...review.change, ...change } } : ONLY_WAIVED;
  }

  private withKnownFix(rule: Rule, { steps, derived, lesson }: Clearing, { lent, known = [] }: ForReview): Review {
    const fix = [...lent, ...(known.length > 0 ? known : derived)];
    const change = this.changeOf(rule, [...steps, ...fix, ...this.parts.cures.of(rule.id)]);
    return change ? { change: { ...change, local: true, lesson } } : ONLY_WAIVED;
  }

  private changeOf(rule: Rule, steps: Step[]): Change | undefined {
    const kept = distinct(this.parts.decisions.exception(rule)?.sparing(steps) ?? steps);
    return kept.length > 0 && !kept.some(quotesSecret) ? changeOf(kept) : undefined;
  }

  /** The content's fix would write its placeholder for a site value that is missing, and would not spare what is waived. */
  private withholds(rule: Rule): boolean {
    const { decisions } = this.parts;
    return decisions.awaited(rule) !== undefined || decisions.exception(rule) !== undefined;
  }

  private unverifiable(rule: Rule): Obstacle | undefined {
    const lack = this.parts.abilities.lackFor(rule.checks);
    if (!lack) return undefined;
    return {
      key: 'unverifiable',
      state: 'WAITING_FOR_OPERATOR',
      owner: 'operator',
      reason: `It fails a part of its check. ${lack}, so no fix could be verified.`,
      wake: 'Fix it by hand, or by a run with the other content as the grader, and check it with a scanner that runs such tests.',
    };
  }

  private async withoutComponent(rule: Rule, signal: AbortSignal): Promise<Obstacle | undefined> {
    const { applicability, inventory } = this.parts;
    if (!applicability.passesOver(rule)) return undefined;
    await inventory.refresh('configuration', signal);
    const lacking = applicability.awaited(rule, inventory);
    if (!lacking) return undefined;
    return waitFor(
      `absent:${lacking}`,
      `The guest lacks ${lacking}, and the manual calls that a finding for this rule too.`,
      `Fix the rule that requires ${lacking}, in the same run or an earlier one. Or record a waiver.`,
    );
  }

  private async forOtherRelease(rule: Rule, signal: AbortSignal): Promise<Obstacle | undefined> {
    if (releaseTests(testsOf(rule.checks)).length === 0) return undefined;
    const { results } = await this.parts.grader.evidenceFor(rule, signal);
    return results.length > 0 ? otherRelease(rule.checks.flatMap((check) => explain(check, results).tests)) : undefined;
  }

  /** The model knows no more of the site than the rule does, so it is not asked either. */
  private async inDoubt(rule: Rule, signal: AbortSignal): Promise<Obstacle | undefined> {
    const hasLines = testsOf(rule.checks).some(({ type }) => type.startsWith('textfilecontent'));
    if (rule.fix || !hasLines || adapt(rule, this.parts.inventory, []).length > 0) return undefined;
    const { needs } = (await this.brief(rule.id, signal)).forReview;
    const doubt = needs.find((need) => need.doubt)?.doubt;
    return doubt && onlyAnExample(rule, doubt.reason);
  }

  private async lacking(rule: Rule, signal: AbortSignal): Promise<Obstacle | undefined> {
    const view = (this.view ??= viewOf(this.parts, signal));
    try {
      await this.parts.inventory.refresh('system', signal);
      for (const one of withCounterparts(rule)) {
        const about = {
          tests: testsOf(one.checks),
          prose: proseOf(one),
          fix: rule.fix?.script ?? '',
          warnings: one.warnings ?? [],
        };
        for (const prerequisite of everyOf('prerequisites')) {
          const obstacle = await prerequisite(about, view);
          if (obstacle) return obstacle;
        }
        for (const precaution of everyOf('precautions'))
          this.parts.cures.add(rule.id, await precaution(about.tests, view));
      }
    } catch (error) {
      this.notice();
      if (!(error instanceof NoAnswer)) throw error;
      return waitFor(
        `unknown:${rule.id}`,
        `It is not known what depends on this rule, since ${error.message}.`,
        'Remove the cause; the next run asks again.',
      );
    }
    return undefined;
  }
}
