/** A run as checklists, results and POA&M rows: the scanner's last full scan, under the run's own verdicts. */
import { dirname, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { z } from 'zod';
import {
  type Exporter,
  type Exporting,
  type Item,
  type RuleStanding,
  type RunRecord,
  type Standing,
  type Verdict,
  type Written,
  Refusal,
  dayOf,
  digestOfText,
  dutyFor,
  groupBy,
  isOpen,
  parseConfig,
  postMortem,
  qualifiers,
  rulesByItem,
  unusedAnswerText,
} from '../../../appliance/sdk.js';
import { keptVersions } from '../undo/kept-versions.js';
import { type Waiver, stigConfig } from '../config.js';
import { isNarrow } from '../fix/rules/exceptions.js';
import { findRule } from '../scap/content/find.js';
import type { RuleResult } from '../scap/content/types.js';
import type { Sources } from './assess.js';
import { reviewText } from './carry.js';
import { readCciList } from './controls.js';
import { type Format, WRITERS, warningsFor } from './formats.js';
import { gather } from './gather.js';
import { arfAsRehearsed, asRehearsed } from './rehearsal.js';
import { scanIn } from './scan.js';
import type { Assessment, Outcome, Scan } from './types.js';
import { waiverOf } from './upgrade.js';

/** The rest of the table is about reaching the guest, and must not stand in the way of a report. */
const tableSchema = z.object({
  content: z.object({ manual: z.string().optional() }).optional(),
  waivers: stigConfig.shape.waivers,
});
const optionsSchema = z.object({ manual: z.string(), cci: z.string(), host: z.string(), carry: z.string() }).partial();
/** NIST controls by CCI. */
type Controls = Map<string, string>;

const RESULTS: Record<Verdict, RuleResult> = {
  pass: 'pass',
  fail: 'fail',
  pending: 'fail',
  not_applicable: 'notapplicable',
  not_checked: 'notchecked',
  inconclusive: 'error',
};

const GIVE_MANUAL = 'Give --manual, or set stig.content.manual.';
const NO_MANUAL = `it is built from DISA's manual STIG. ${GIVE_MANUAL}`;

/** Facts only: neither scripts nor the model's words belong in a checklist. */
function detailsOf({ record, after }: Standing, { run, state }: RunRecord, rules: RuleStanding[] = []): string {
  const steps = postMortem(record, state, (at) => new Date(at).toISOString())
    .filter(({ kind }) => kind === 'attempt' || kind === 'proof')
    .map(({ title, fields }) => {
      const said = fields.filter(({ form }) => form === 'prose').map(({ label, text }) => `  ${label}: ${text}`);
      return [title, ...said].join('\n');
    });
  const changed = record.fix?.applied?.effects.map(({ resource, summary }) => `Changed ${resource}: ${summary}`);
  return [
    `Graded ${after.verdict.replace('_', ' ')} in ${run.id ? `stigwright run ${run.id}` : "stigwright's baseline scan"}, by ${after.basis || 'no check'}.`,
    ...qualifiers(after),
    ...after.unmet,
    ...(isOpen(after) ? [] : (record.found?.unmet ?? []).map((unmet) => `Found before: ${unmet}`)),
    ...(record.origin === 'side_effect' ? ["Another rule's fix made it pass."] : []),
    ...rules.flatMap((rule) => unusedAnswerText(rule) ?? []),
    ...(changed ?? []),
    ...steps,
  ].join('\n');
}

/** An earlier run keeps the waivers that it had, and the latest takes those of today's config. */
function owing(
  outcome: Outcome,
  standing: Standing,
  record: RunRecord,
  waivers: Waiver[],
): Pick<Outcome, 'waiver' | 'open'> {
  if (!isOpen(standing.after)) return {};
  const duty = dutyFor(standing, record);
  const today = waivers.findLast(
    (one) => !isNarrow(one) && one.expires >= dayOf(Date.now()) && findRule([outcome], one.rule).length > 0,
  );
  const blocker = record.state.blockers.get(standing.record.blocker ?? '');
  const then = blocker && waiverOf(blocker);
  if (!record.present) return then ? { waiver: { owner: duty.owner, ...then } } : { open: duty };
  if (today) return { waiver: { owner: today.owner, reason: today.reason, expires: today.expires } };
  return {
    open: then
      ? { owner: duty.owner, reason: 'Its waiver has expired, or was withdrawn.', wake: 'Start a run.' }
      : duty,
  };
}

function withOurVerdicts(outcomes: Outcome[], record: RunRecord, waivers: Waiver[]): Outcome[] {
  const standings = new Map(record.standings.map((standing) => [standing.after.item, standing]));
  const rules = rulesByItem(record.target);
  return outcomes.map((outcome) => {
    const standing = standings.get(outcome.id);
    if (!standing) return outcome;
    const details = [detailsOf(standing, record, rules.get(outcome.id)), outcome.details].filter(Boolean).join('\n');
    const { verdict, exceptions, unmet } = standing.after;
    const ours = {
      ...outcome,
      details,
      unmet,
      since: new Date(standing.record.openSince ?? record.state.at).toISOString(),
    };
    if (verdict !== 'pass' || !exceptions)
      return { ...ours, verdict: RESULTS[verdict], ...owing(outcome, standing, record, waivers) };
    return { ...ours, verdict: 'fail', unmet: exceptions, open: dutyFor(standing, record) };
  });
}

/** A question counts only under the check text that it was asked about. One that was asked without a manual has none. */
function rulings({ target }: RunRecord): NonNullable<Sources['rulingOn']> {
  const asked = target.rules.filter(({ question }) => question);
  const [byId, byItem] = [groupBy(asked, ({ id }) => id), rulesByItem({ rules: asked })];
  return ({ stigId, checkText }, outcomes) => {
    const [rule] = byId.get(stigId) ?? [];
    if (rule && digestOfText(rule.question?.text ?? '') === digestOfText(checkText)) return rule;
    const [own] = outcomes.length === 1 ? (byItem.get(outcomes[0]?.id ?? '') ?? []) : [];
    return own && (own.question?.text === own.title || !checkText) ? own : undefined;
  };
}

function overruled(outcomes: Outcome[], { standings, target }: RunRecord): string[] {
  const passed = new Set(outcomes.filter(({ verdict }) => verdict === 'pass').map(({ id }) => id));
  const answered = target.rules.filter(({ status, answer }) => status === 'open' && answer);
  const disputed = rulesByItem({ rules: answered });
  const names = standings
    .filter(({ after }) => (isOpen(after) || !!after.exceptions || disputed.has(after.item)) && passed.has(after.item))
    .map(({ record }) => record.item.name);
  if (names.length === 0) return [];
  return [`The ARF is the scanner's own, and passes rules that are open in every other format: ${names.join(', ')}.`];
}

function arfOf({ record: { run, survey, deleted }, blobs }: Exporting): Buffer {
  const digest = survey?.grading.artifacts['arf.xml.gz'];
  if (digest && deleted.has(digest))
    throw new Refusal(
      `The scan${run.id ? ` of run ${run.id}` : ''} was pruned.`,
      'Its HTML report and its bundle need none.',
    );
  if (digest) return gunzipSync(blobs.get(digest));
  throw new Refusal(`Run ${run.id} has no full scan to export.`, 'Finish it with `run`, or name another with --run.');
}

/** DISA's content names no control, and SSG's not for every rule. */
function withControls(facts: Item['facts'], cciControls?: Controls): Item['facts'] {
  const controls = new Set(facts.CCI?.flatMap((cci) => cciControls?.get(cci) ?? []));
  return controls.size > 0 ? { ...facts, 'NIST 800-53': [...controls] } : facts;
}

export async function openExporter(exporting: Exporting): Promise<Exporter> {
  const { record, blobs, configFile } = exporting;
  const { content: { manual: configured } = {}, waivers } = parseConfig(
    tableSchema,
    exporting.config,
    configFile,
    'stig',
  );
  const options = optionsSchema.parse(exporting.options);
  options.manual ??= configured && resolve(dirname(configFile), configured);
  if (options.carry && !options.manual) throw new Refusal("--carry needs DISA's manual STIG.", GIVE_MANUAL);
  const cciControls = options.cci ? await readCciList(options.cci) : undefined;
  let scan: Scan | undefined;
  let assessment: Assessment | undefined;

  async function assessed({ outcomes, ...rest }: Scan): Promise<Assessment> {
    const { assessment: made, review } = await gather(options, {
      scans: [{ ...rest, outcomes: withOurVerdicts(outcomes, record, waivers) }],
      cciControls,
      rulingOn: rulings(record),
      alerts: record.alerts,
      dueDays: exporting.dueDays,
      marking: exporting.banner,
    });
    return { ...made, warnings: [...made.warnings, ...review.map(reviewText)] };
  }

  async function write(format: string): Promise<Written> {
    scan ??= scanIn({
      text: arfOf(exporting).toString(),
      source: record.run.id ? `The last scan of run ${record.run.id}` : 'The baseline scan',
    });
    const { rehearsal } = record;
    if (format === 'arf') {
      const arf = arfOf(exporting);
      const data = rehearsal ? Buffer.from(arfAsRehearsed(arf.toString(), scan.host, rehearsal)) : arf;
      return { data, warnings: overruled(scan.outcomes, record) };
    }
    assessment ??= await assessed(scan);
    const named = rehearsal ? asRehearsed(assessment, rehearsal) : assessment;
    const data = Buffer.from(WRITERS[format as Format](named));
    return { data, warnings: warningsFor(format as Format, assessment) };
  }

  return {
    write,
    factsOf: ({ facts }) => withControls(facts, cciControls),
    inputs: [options.manual, options.cci, options.carry].flatMap((file) => file || []),
    lacks(format) {
      if (!record.run.after) return 'the run has no full scan.';
      if (record.deleted.has(record.survey?.grading.artifacts['arf.xml.gz'] ?? '')) return 'its scan was pruned.';
      return !options.manual && (format === 'ckl' || format === 'cklb') ? NO_MANUAL : undefined;
    },
    behind: (undo) => keptVersions(blobs, undo),
  };
}
