/** The report as one HTML file. */
import type { VNode } from 'preact';
import type { Run } from '../../journal/state.js';
import { htmlFile } from '../../pages/file.js';
import { capital, utc, words as inWords } from '../../pages/format.js';
import { type Definition, Definitions, Facts, Notice, Panel } from '../../pages/parts.js';
import { Checks } from '../../pages/story.js';
import { asset } from '../../support/assets.js';
import { count } from '../../support/text.js';
import { proofChecks } from '../post-mortem.js';
import type { RunRecord } from '../record.js';
import type { Words } from '../reporter.js';
import { Duties } from './duties.js';
import { Items, Questions } from './items.js';
import { Overview } from './overview.js';
import { rowsOf } from './rows.js';

export interface Page {
  record: RunRecord;
  words: Words;
  banner?: string;
  generator: string;
  created: number;
}

function Heading({ run, alerts, rehearsal }: RunRecord): VNode {
  const kind = rehearsal ? 'Rehearsal on a clone' : 'Remediation report';
  const time = utc(run.startedAt) + (run.endedAt ? ` to ${utc(run.endedAt)}` : '');
  return (
    <header class="stack">
      <p class="kicker">{run.id ? `${kind} · Run ${run.id}` : 'Baseline scan'}</p>
      <h1>{run.subject.label}</h1>
      <p>{run.subject.facts.benchmark ?? run.subject.environment}</p>
      <Facts small of={run.id ? [time, inWords(run.outcome ?? 'not ended')] : [utc(run.startedAt)]} />
      {alerts.map((alert) => (
        <Notice>
          <strong>{alert.slice(0, alert.indexOf(':'))}</strong>
          {alert.slice(alert.indexOf(':'))}
        </Notice>
      ))}
    </header>
  );
}

function LastProof({ proofs, warnings }: Run): VNode {
  const proof = proofs.at(-1);
  const checks = proof ? proofChecks(proof) : [];
  const earlier = [...warnings.values()].filter(
    ({ name }) => !checks.some((check) => check.name === name && check.status !== 'ok'),
  );
  const how = proof?.restart ? 'a restart, the guards and a full scan' : 'the guards and a full scan';
  const lead = proof
    ? `The last proof (${how}) began at ${utc(proof.at)} and ${proof.held ? 'held' : 'DID NOT HOLD'}.`
    : 'This run made no proof, so it claims no new fix.';
  return (
    <Panel id="proof" title="Proof">
      <p>{lead}</p>
      <Checks of={[...checks, ...earlier]} />
    </Panel>
  );
}

function scopeText({ options }: Run, { item, severities }: Words): string {
  const limits = [
    options.only?.length && `only ${count(options.only.length, `named ${item}`)}`,
    options.severities?.length && `only ${options.severities.map((severity) => severities[severity]).join(', ')}`,
    options.noModel && 'without the model',
    options.noUpstream && "without the content's own fixes",
    options.noMemory && 'without lessons and proven fixes',
  ];
  return capital(limits.filter(Boolean).join('; ') || `every failing ${item}`);
}

function recordOf({ record, words, generator, created }: Page): Definition[] {
  const { run, survey, models, chain } = record;
  const used = models.map(
    ({ name, digest, device }) => `${name} on ${device}\nSHA-256 ${digest ?? 'unknown: the back end does not tell it'}`,
  );
  return [
    ...Object.entries(run.subject.facts).map(([label, value]): Definition => [capital(label), value]),
    ['Scope', scopeText(run, words)],
    ['Started by', run.startedBy],
    ['Resumed by', run.options.by === run.startedBy ? undefined : run.options.by],
    ['Last full scan', survey && utc(survey.at)],
    ['Model', used.join('\n') || 'None was called'],
    ['Journal head', `${chain.head} (entry ${chain.entries})`],
    ['Report made', `${utc(created)} by ${generator}`],
  ];
}

export function htmlReport(page: Page): string {
  const { record, words, banner } = page;
  const { run } = record;
  const results = run.after && { rows: rowsOf(record), record, words };
  const main = (
    <>
      <Heading {...record} />
      {results && [<Overview {...results} />, <Duties {...results} />, <Questions {...results} />]}
      {run.id > 0 && <LastProof {...run} />}
      <Panel id="record" title="Record">
        <Definitions of={recordOf(page)} />
      </Panel>
      {results && <Items {...results} />}
    </>
  );
  const title = `${record.rehearsal ? 'Rehearsal: ' : ''}${run.subject.label}: ${run.id ? `run ${run.id}` : 'baseline scan'}`;
  const [style, script] = ['page.css', 'filters.js'].map((name) => asset(import.meta.url, name));
  return htmlFile({ title, main, banner, style, script });
}
