import { gzipSync } from 'node:zlib';
import { type Applied, type Blobs, type Grade, type Grading, Outage, Refusal } from '../../../appliance/sdk.js';
import { type Catalogue, testsOf, withCounterparts } from '../fix/rules/catalogue.js';
import type { Inventory } from '../undo/inventory.js';
import { type FileDelta, changedPackages, loadRecord, sameState } from '../undo/record.js';
import { everyOf } from '../subsystems/index.js';
import type { Content, Results, Rule } from '../scap/content/types.js';
import type { Lacks } from '../subsystems/lacks.js';
import type { Gap, View } from '../subsystems/evidence.js';
import type { Step } from '../subsystems/steps.js';
import type { Cures } from './cures.js';
import type { Decisions } from '../fix/rules/decisions.js';
import { type Viewpoint, viewOf } from '../subsystems/effect.js';
import type { Evidence } from '../fix/planner.js';
import type { Redactor } from '../secrets/redactor.js';
import { type Judgement, type Objections, inconclusive, judge, notChecked } from './judge.js';
import type { Scan, Scanner } from '../scap/scan/scanner.js';
import type { Abilities } from '../scap/scan/abilities.js';
import { type Opinion, agreed } from './agreement.js';
import type { Applicability } from './applicability.js';
import type { ManualValues } from '../reports/manual/prevail.js';
import type { SiteWrites } from '../fix/rules/site-writes.js';
import type { FileState } from '../host/ssh/file-state.js';
import { Findings } from './findings.js';
import { Watch } from './watch.js';

interface Parts extends Viewpoint {
  scanner: Scanner;
  /** For the counterparts. */
  secondScanner?: Scanner;
  abilities: Abilities;
  lacks: Lacks;
  content: Content;
  catalogue: Catalogue;
  inventory: Inventory;
  blobs: Blobs;
  redactor: Redactor;
  decisions: Decisions;
  cures: Cures;
  applicability: Applicability;
  siteWrites: SiteWrites;
  manualValues?: ManualValues;
}

function refuseUseless(content: Content, { verdicts }: Results): void {
  const results = content.rules.map((rule) => verdicts.get(rule.id));
  if (results.some((result) => result !== 'notapplicable' && result !== 'notchecked')) return;
  const { title, platforms } = content.benchmark;
  throw results.includes('notapplicable')
    ? new Refusal(
        `No rule applies to this guest: all are not applicable. The content is "${title}", for ${platforms.join(', ') || 'no named platform'}.`,
        "Use the content for the guest's own operating system and version.",
      )
    : new Refusal(
        `No selected rule of "${title}" has an automated check.`,
        'Use a SCAP benchmark, and a profile with automated rules.',
      );
}

/** Grades rules by the scanner, the probes and the trials. */
export class Grader {
  private readonly watch: Watch;
  private readonly findings: Findings;
  /** By rule, the files in which its probes last found a gap. It outlasts the revert, after which the blame is sought. */
  private readonly gapsIn = new Map<string, string[]>();
  private readonly writtenSinceBoot = new Set<string>();
  /** By rule, its latest change in this process. */
  private readonly changes = new Map<string, Applied>();
  /** By rule, the steps that would have tied up its changes' loose ends. */
  readonly finishes = new Map<string, Step[]>();

  constructor(private readonly parts: Parts) {
    this.watch = new Watch([...new Set(parts.content.rules.flatMap(withCounterparts))], parts.inventory);
    this.findings = new Findings(
      parts.inventory,
      (rule, touched) => this.watch.affected(touched, withCounterparts(rule)).length > 0,
    );
  }

  notice(touched?: string[], _reversal?: boolean, files: FileDelta[] = []): void {
    if (!touched) return this.findings.clear();
    for (const resource of touched) if (resource.startsWith('file:')) this.writtenSinceBoot.add(resource);
    this.findings.changed(touched, files);
  }

  applied(item: string, applied: Applied): void {
    this.changes.set(item, applied);
  }

  rebooted(): void {
    this.writtenSinceBoot.clear();
  }

  async survey(signal: AbortSignal): Promise<Grading> {
    const { scanner, content, catalogue, blobs, redactor } = this.parts;
    const scan = await scanner.full(signal);
    if ('failure' in scan) throw new Outage('scanner', `The full scan failed: ${scan.failure}`);
    refuseUseless(content, scan.results);
    const arf = blobs.put(gzipSync(redactor.xml(scan.arf.toString())));
    const grades = await this.judgeAll(content.rules, scan, signal);
    for (const { item, verdict } of grades) if (verdict === 'pass') this.parts.cures.forget(item);
    return { items: catalogue.items, grades, artifacts: { 'arf.xml.gz': arf } };
  }

  async grade(items: string[], touched: string[], signal: AbortSignal): Promise<Grading> {
    const { scanner, catalogue } = this.parts;
    const own = items.filter((id) => catalogue.has(id)).map((id) => catalogue.rule(id));
    const rules = [...new Set([...own, ...this.affected(touched)])];
    if (rules.length === 0) return { items: [], grades: [], artifacts: {} };
    const scan = await scanner.slice(
      rules.map((rule) => rule.id),
      signal,
    );
    return { items: [], grades: await this.judgeAll(rules, scan, signal), artifacts: {} };
  }

  /** Grades those of the items whose verdict can depend on the touched resources. */
  regrade(items: string[], touched: string[], signal: AbortSignal): Promise<Grading> {
    const affected = this.affected(touched).map(({ id }) => id);
    return this.grade(
      affected.filter((id) => items.includes(id)),
      [],
      signal,
    );
  }

  /** One scan for those of the rules that failed when last graded and lack evidence, in place of a scan for each. */
  async gather(rules: Rule[], signal: AbortSignal): Promise<void> {
    const lacking = rules.filter((rule) => this.watch.failed(rule) && !this.findings.of(rule));
    await this.grade(
      lacking.map(({ id }) => id),
      [],
      signal,
    );
  }

  /** What the scanner and the probes find of a rule on the guest as it is now. */
  async evidenceFor(rule: Rule, signal: AbortSignal): Promise<Evidence> {
    const known = this.findings.of(rule);
    if (known) return known;
    await this.grade([rule.id], [], signal);
    return this.findings.of(rule) ?? { results: [], notInEffect: [] };
  }

  /** Whether the rule's checks read the resource, or a probe found there what keeps the rule from being in effect. */
  restsOn(item: string, resource: string): boolean {
    const { catalogue } = this.parts;
    if (!catalogue.has(item)) return false;
    const rule = catalogue.rule(item);
    return (
      withCounterparts(rule).some((one) => this.watch.readsAny(one, [resource])) ||
      (this.gapsIn.get(item)?.includes(resource) ?? false)
    );
  }

  private affected(touched: string[]): Rule[] {
    const spoilt = new Set(this.watch.affected(touched));
    return this.parts.content.rules.filter((rule) => withCounterparts(rule).some((one) => spoilt.has(one)));
  }

  private async judgeAll(rules: Rule[], scan: Scan, signal: AbortSignal): Promise<Grade[]> {
    const { inventory, secondScanner, cures } = this.parts;
    const others = [...new Set(rules.flatMap(({ counterparts = [] }) => counterparts.map(({ id }) => id)))];
    const secondScan = (others.length > 0 && (await secondScanner?.slice(others, signal))) || scan;
    await inventory.refresh('system', signal);
    const view = viewOf(this.parts, signal);
    const files = inventory.all();
    const grades: Grade[] = [];
    for (const rule of rules) {
      const own = await this.judgeOne(rule, rule, scan, view, files);
      const opinions: (Opinion & Judgement)[] = [];
      for (const other of rule.counterparts ?? [])
        opinions.push({ rule: other, ...(await this.judgeOne(other, rule, secondScan, view, files)) });
      const grade = agreed(own.grade, opinions);
      const notInEffect = [own, ...opinions].flatMap((one) => one.notInEffect);
      const paths = notInEffect.flatMap(({ paths = [] }) => paths.map((path) => `file:${path}`));
      if (paths.length > 0) this.gapsIn.set(rule.id, paths);
      cures.add(
        rule.id,
        notInEffect.flatMap(({ cure = [] }) => cure),
      );
      if ('results' in scan && (grade.verdict === 'fail' || grade.verdict === 'pending')) {
        const failing = [{ rule, ...own }, ...opinions].filter(
          (one) => one.grade.verdict === 'fail' && one.notInEffect.length === 0,
        );
        this.findings.keep(rule, {
          results: scan.results.oval,
          notInEffect,
          failing: failing.map((one) => one.rule),
        });
      } else {
        this.findings.drop(rule);
      }
      grades.push(grade);
    }
    return this.parts.applicability.regrade(rules, grades, inventory).map((grade, at) => {
      const rule = rules[at];
      if (!rule || !['inconclusive', 'not_checked'].includes(grade.verdict)) return grade;
      // What the system cannot have will never give an answer, however often it is asked.
      const obstacle = this.parts.lacks.obstacleTo(testsOf(rule.checks));
      return obstacle ? { ...grade, verdict: 'not_checked', unmet: [obstacle.reason] } : grade;
    });
  }

  /** They are held against a change of ours, and never against a server that passes the rule as it is. */
  private async looseEnds({ id }: Rule, view: View): Promise<Gap[]> {
    const { undo, effects = [] } = this.changes.get(id) ?? {};
    const record = undo === undefined ? undefined : loadRecord(this.parts.blobs, undo);
    if (!record || changedPackages(record)) return [];
    // It may have been taken back, and the rule pass through another change.
    const files = record.files.filter(({ path, before }) => !sameState(before, view.files.file(path)));
    const standing = effects.filter(({ resource }) => files.some(({ path }) => resource === `file:${path}`));
    const gaps: Gap[] = [];
    for (const find of everyOf('looseEnds')) gaps.push(...(await find({ files, effects: standing }, view)));
    const steps = gaps.flatMap(({ cure = [] }) => cure);
    if (steps.length > 0) this.finishes.set(id, steps);
    return gaps;
  }

  /** `item` is the rule itself, or the one whose counterpart it is. */
  private async judgeOne(
    rule: Rule,
    item: Rule,
    scan: Scan,
    view: View,
    files: Map<string, FileState>,
  ): Promise<Judgement> {
    if ('failure' in scan) return inconclusive(rule, scan.failure);
    const { abilities, decisions, siteWrites, manualValues } = this.parts;
    const result = scan.results.verdicts.get(rule.id);
    // Where the test that the scanner lacks decides whether the rule applies, it says that the rule does not.
    const undecided =
      result === 'notapplicable' ? rule.conditions : result === 'unknown' || result === 'error' ? rule.checks : [];
    const lack = abilities.lackFor(undecided);
    const objections: Objections = async (tests, demand) => [
      ...(rule === item ? await this.looseEnds(item, view) : []),
      ...siteWrites.leftOver(decisions.siteFor(item), tests, view.files),
      ...(manualValues?.findings(rule, tests, view, demand) ?? []),
    ];
    const judgement = lack
      ? notChecked(rule, lack)
      : await judge(rule, scan.results, view, decisions.exception(item), objections);
    this.watch.learn(rule, judgement, scan.results.oval, files);
    const awaitsReboot = judgement.onlyRuntime && this.watch.readsAny(rule, [...this.writtenSinceBoot]);
    return awaitsReboot ? { ...judgement, grade: { ...judgement.grade, verdict: 'pending' } } : judgement;
  }
}
