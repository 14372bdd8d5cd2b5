import { isDeepStrictEqual } from 'node:util';
import { type Brief, type Json, type Review, type Setback, asset } from '../../../appliance/sdk.js';
import { type GuestFile, readFiles } from '../host/ssh/files.js';
import type { Guest } from '../host/ssh/types.js';
import type { Rule } from '../scap/content/types.js';
import type { Element } from '../xml/parse.js';
import { explain } from '../scap/oval/explain.js';
import type { Gap } from '../subsystems/evidence.js';
import { formatOf } from '../subsystems/index.js';
import { SYSCTL_FILES } from '../subsystems/sysctl/edit.js';
import { EVERY_SHAPE, distinct, planSchema } from './grammar.js';
import { INSPECTION, inspect } from './brief/inspect.js';
import { narrowDown, stepsFor, withGiven } from './brief/narrow.js';
import { clip, forPrompt } from './prompt-text.js';
import { defeatedTask, fullTask, leadsTask } from './brief/task.js';
import { findWay } from './derive.js';
import type { Need } from './needs/need.js';
import { isEditable, placesOf, textObjects } from '../scap/oval/places.js';
import { routesOf } from './needs/routes.js';
import { describeLeads, findLeads, isReadyMade, wasDefeated, wordsToFind } from './leads/leads.js';
import { Question } from './leads/question.js';
import { type Judgement, judge, judgeAlone } from './review/judge.js';
import { pathsIn, proseOf } from './rule-text.js';
import { type Situation, textsOf } from './situation.js';
import { throughTools } from './steps/edit.js';
import type { Site } from '../subsystems/site.js';
import { type Step, StepsBody, changeOf } from '../subsystems/steps.js';

export interface PlannerOptions {
  guest: Guest;
  /** The site values that this rule needs. Its plan must use each of them. */
  siteValues: (rule: Rule) => Site;
  /** Every site value of the config, to be masked in whatever is read from the guest. */
  site?: Site;
  /** Takes the config's own secrets out of a text. */
  hide?: (text: string) => string;
  /** Such as "Debian 12, apt". */
  system: () => string;
}

export interface Evidence {
  results: Element[];
  /** Findings where the scanner passes but the setting is not in effect. */
  notInEffect: Gap[];
  /** Of the rule and its counterparts, those that the scanner fails. */
  failing?: Rule[];
}

/** An edit that clears the way for a known fix. */
export interface Clearing {
  steps: Step[];
  derived: Step[];
  lesson: string;
}

/** What a plan is judged against. */
export interface Briefed {
  situation: Situation;
  needs: Need[];
  given: Step[];
  derived?: Json;
  /** Where the model is asked only what defeats the known fix. */
  question?: Question;
  /** The files of the leads that were shown, where neither the rule nor its check names them. */
  foreign?: string[];
}

export type Briefing = Brief & { forReview: Briefed };

/** After this many plans for a rule, what was derived for it is in doubt, and the model writes every step. */
const ASSISTED_PLANS = 2;
/** After this many, the narrow grammar is taken to be what stands in the way. */
const NARROW_PLANS = 3;
const MAX_STEPS = 12;
/** Given room, a small model goes on past a whole plan and spoils it, so early plans get little more than they need. */
const FEW_STEPS = 3;

/** Everything between a failing rule and a change that may be applied. */
export class Planner {
  private readonly secrets: Site;
  /** What has been read since the guest last changed. The rules of a family read the same files. */
  private readonly readings = new Map<string, GuestFile[]>();

  constructor(private readonly options: PlannerOptions) {
    this.secrets = { ...options.site };
  }

  notice(): void {
    this.readings.clear();
  }

  /** `tries` is how many plans the model has written for the rule. */
  async brief(rule: Rule, evidence: Evidence, signal: AbortSignal, tries = 0): Promise<Briefing> {
    const situation = await this.survey(rule, evidence, signal);
    const routes = routesOf(situation);
    const way = findWay(routes, situation);

    const derived = way.plans.length === 1 ? { steps: way.plans[0] as Json } : undefined;
    const narrow = tries < NARROW_PLANS ? narrowDown(way, tries < ASSISTED_PLANS) : undefined;
    const task = fullTask(situation, narrow?.asked ?? way.needs, this.options.system(), !narrow);
    const room = tries < NARROW_PLANS ? Math.max(FEW_STEPS, stepsFor(way.needs, 1) + 1) : MAX_STEPS;
    return {
      system: asset(import.meta.url, 'brief/prompts/worker.md').trim(),
      task: forPrompt(task, this.secrets),
      plan: narrow?.schema ?? planSchema(EVERY_SHAPE, 1, Math.min(room, MAX_STEPS)),
      ...(!narrow && { inspection: INSPECTION }),
      ...(derived && { derived }),
      forReview: { situation, needs: way.needs, given: narrow?.given ?? [], derived },
    };
  }

  /**
   * It adds to the brief what else on the guest names the setting. Where a fix has satisfied the check, or follows from
   * it, writing another is of no use, so the model is first asked what defeats it.
   */
  async rebrief(
    rule: Rule,
    evidence: Evidence,
    setbacks: Setback[],
    signal: AbortSignal,
    tries = 0,
  ): Promise<Briefing> {
    const defeated = setbacks.some(wasDefeated);
    // The narrow grammar admits only the check's own files, and the cause of a defeat lies outside them.
    const brief = await this.brief(rule, evidence, signal, defeated ? NARROW_PLANS : tries);
    // Nothing defeated a fix that was taken back for its harm, so every lead would be a bystander.
    if (setbacks.findLast(isReadyMade)?.harmful) return { ...brief, inspection: INSPECTION };
    const { situation, needs, derived } = brief.forReview;
    const { guest, hide = String } = this.options;
    const words = wordsToFind(needs, setbacks);
    const found = await findLeads(guest, words, signal, setbacks);
    // A line that had to be masked could not be found again by its words.
    const leads = found.leads.filter(({ line }) => hide(forPrompt(line, this.secrets)) === line);
    brief.forReview.foreign = leads.map(({ path }) => path).filter((path) => !situation.files.has(path));
    const shown = describeLeads({ ...found, leads });
    if (!shown) return { ...brief, inspection: INSPECTION };
    const withLeads = (task: string): string => forPrompt(`${task}\n\n${leadsTask(shown)}`, this.secrets);
    const fixIsKnown = derived ?? defeated;
    if (!fixIsKnown || leads.length === 0 || tries >= NARROW_PLANS)
      return { ...brief, task: withLeads(brief.task), inspection: INSPECTION };

    const read = await readFiles(guest, distinct(leads.map(({ path }) => path)), signal);
    const files = new Map([...situation.files, ...read.map((file) => [file.path, file] as const)]);
    const wider = { ...situation, files };
    const failed = setbacks.flatMap(({ change }) => StepsBody.safeParse(change?.body).data?.steps ?? []);
    const isWorthTrying = (steps: Step[]): boolean =>
      'steps' in judgeAlone(steps, wider) && !steps.every((step) => failed.some((one) => isDeepStrictEqual(one, step)));
    const question = new Question(leads, textsOf(wider), words);
    return {
      system: asset(import.meta.url, 'brief/prompts/in-the-way.md').trim(),
      task: withLeads(defeatedTask(situation, needs, this.options.system())),
      plan: question.schema(isWorthTrying),
      forReview: { situation: wider, needs, given: [], derived, question },
    };
  }

  /** Where the brief asked what defeats the known fix: the edit, and the derived plan if there is one. */
  clearing(
    { question, situation, needs, derived }: Briefed,
    plan: Json,
  ): Clearing | Extract<Review, { refused: string }> | undefined {
    if (!question) return undefined;
    const texts = textsOf(situation);
    const steps = question.stepsOf(plan);
    const edit =
      typeof steps === 'string' ? { refused: 'invalid' as const, reason: steps } : judgeAlone(steps, situation);
    if ('refused' in edit) return { ...edit, reason: forPrompt(edit.reason, this.secrets) };
    const fix = derived && judge(derived, situation, needs);
    return {
      steps: throughTools(edit.steps, texts),
      derived: fix && 'steps' in fix ? throughTools(fix.steps, texts) : [],
      lesson: question.lessonOf(plan),
    };
  }

  review(briefed: Briefed, plan: Json): Review {
    const judgement = this.judged(briefed, plan);
    if ('refused' in judgement) return judgement;
    const { situation, foreign = [] } = briefed;
    const change = changeOf(throughTools(judgement.steps, textsOf(situation)));
    return { change: foreign.some((path) => change.text.includes(path)) ? { ...change, local: true } : change };
  }

  private judged({ situation, needs, given }: Briefed, plan: Json): Judgement {
    const judgement = judge(withGiven(plan, given), situation, needs);
    return 'refused' in judgement
      ? { ...judgement, reason: clip(forPrompt(judgement.reason, this.secrets), 700) }
      : judgement;
  }

  inspect(request: Json, signal: AbortSignal): Promise<string> {
    return inspect(this.options.guest, request, this.secrets, signal);
  }

  private siteOf(rule: Rule): Site {
    const site = this.options.siteValues(rule);
    Object.assign(this.secrets, site);
    return site;
  }

  private async survey(rule: Rule, { results, notInEffect }: Evidence, signal: AbortSignal): Promise<Situation> {
    const tests = rule.checks.flatMap((check) => explain(check, results).tests);
    const named = [
      ...tests.flatMap((test) => (test.escape ? [] : textObjects(test).flatMap(placesOf))),
      ...[...pathsIn(proseOf(rule)), ...notInEffect.flatMap(({ paths = [] }) => paths)].filter(isEditable),
      ...(tests.some(({ type }) => type === 'sysctl') ? SYSCTL_FILES : []),
    ];
    const paths = distinct([...named, ...named.flatMap((path) => formatOf(path)?.around ?? [])]);
    const key = paths.join('\0');
    const files = this.readings.get(key) ?? (await readFiles(this.options.guest, paths, signal));
    this.readings.set(key, files);
    const byPath = new Map(files.map((file) => [file.path, file]));
    return { rule, results, tests, notInEffect, files: byPath, site: this.siteOf(rule) };
  }
}
