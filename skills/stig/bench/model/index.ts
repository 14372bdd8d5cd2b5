/** `bench --model-only`: what the model adds, with the content's fixes and the derived plans withheld. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Host, Refusal, count, note, report } from '../../../../appliance/sdk.js';
import { reads } from '../../scap/oval/reads.js';
import { refuseUnfit } from '../bench.js';
import type { BenchOptions } from '../command.js';
import type { Rig } from '../rig.js';
import { ARMS, playAll, TUNING } from './arms.js';
import { confirm } from './confirm.js';
import { type Docket, openDocket } from './docket.js';
import { isScored } from './pick.js';
import { onPreparedGuest } from './prepare.js';
import { type Sitting, withSitting } from './sitting.js';
import { type Problem, problemsOf, type Survey, takeSurvey } from './survey.js';
import { type Results, rowOf, tableOf } from './table.js';

function confirmOnGuest(rig: Rig, problems: Problem[], { waiting, record }: Docket): Promise<void> {
  const bears = (item: string, resources: string[]): boolean =>
    problems
      .filter(({ rule }) => rule.id === item)
      .flatMap(({ rule, evidence }) => rule.checks.map((check) => reads(check, evidence.results)))
      .some((read) => resources.some((resource) => read.touches(resource)));
  const items = problems.flatMap(({ rule }) => (isScored(rule.shortId) ? rule.id : []));
  const court = { workspace: rig.parts.workspace, waiting, record, reads: bears, signal: rig.signal };
  return onPreparedGuest(rig, () => confirm(items, court));
}

async function measure({ target, rig, ledger, model }: Sitting, options: BenchOptions): Promise<void> {
  const { content, guest, redactor, workspace, config } = rig.parts;
  const { phase } = options;
  const drafts = phase !== 'guest';
  const usesGuest = phase === undefined || phase === 'guest';
  const subject = [workspace.lockKey, content.digest, content.profile.id, content.tailoring?.toString(), config.site];
  const surveys = ledger.shelf<Survey>('survey');

  if (usesGuest) await refuseUnfit(target, rig, options);
  else if (!surveys.get(subject)) {
    throw new Refusal(`${options.out} holds no survey of this guest and content.`, 'Run `--phase guest` first.');
  }
  const survey = surveys.get(subject) ?? surveys.put(subject, await takeSurvey(rig));
  const problems = problemsOf(survey, rig.parts).filter(({ rule }) => phase !== 'tuning' || !isScored(rule.shortId));
  const docket = openDocket(ledger, subject);
  const { verdictOf, waiting } = docket;
  const stage = { model, limits: target.settings.limits, guest, redactor, verdictOf, signal: rig.signal };

  // A plan that fails on the guest frees its arm to draft again, so the two take turns.
  for (;;) {
    if (usesGuest && waiting().length > 0) await confirmOnGuest(rig, problems, docket);
    if (!drafts) return note('The guest has done its part for now. Go on with `--phase model`.');
    const trials = await playAll(problems, stage);
    if (usesGuest && waiting().length > 0) continue;

    const results: Results = {
      version: 1,
      model: await model.info(rig.signal),
      system: survey.system,
      failing: survey.failing,
      families: new Set(problems.map(({ family }) => family)).size,
      rows: [...ARMS, TUNING].map(({ name }) => rowOf(name, trials)).filter(({ rules }) => rules > 0),
      trials,
    };
    const file = join(options.out, phase === 'tuning' ? 'model-tuning.json' : 'model.json');
    writeFileSync(file, `${JSON.stringify(results, null, 2)}\n`);
    report(options, results, tableOf);
    note(`Every draft is in ${file}.`);
    if (phase === 'model' && waiting().length > 0) {
      note(`Not finished: \`--phase guest\` has ${count(waiting().length, 'plan')} to confirm.`);
    }
    return;
  }
}

export function benchModel(host: Host, options: BenchOptions): Promise<void> {
  const needs = { out: options.out, ledgerFile: 'model.db', asksModel: options.phase !== 'guest' };
  return withSitting(host, needs, (sitting) => measure(sitting, options));
}
