/** The report as one HTML file, which loads nothing and reads without its script too. */
import { createHash } from 'node:crypto';
import { asset } from '../../support/assets.js';
import type { Run } from '../../journal/state.js';
import { count } from '../../support/text.js';
import { proofChecks } from '../post-mortem.js';
import type { RunRecord } from '../record.js';
import type { Words } from '../reporter.js';
import { dutySection } from './duties.js';
import { CHECK_TONES, itemSection } from './items.js';
import { type Content, Markup, capital, definitions, markup, utc } from './markup.js';
import { charts, scoreSection, standingSection } from './overview.js';
import { questionsSection } from './questions.js';
import { rowsOf } from './rows.js';

export interface Page {
  record: RunRecord;
  words: Words;
  banner?: string;
  generator: string;
  created: number;
}

const STYLE = ['page.css', 'items.css', 'print.css'].map((name) => asset(import.meta.url, name)).join('');
const SCRIPT = asset(import.meta.url, 'filters.js');

const allowed = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
const POLICY = `default-src 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}; form-action 'none'; base-uri 'none'`;

/** The usual markings have their usual colours. */
function bannerMarkup(banner: string | undefined, place: 'head' | 'foot'): Content {
  const level = /^(top secret|secret|confidential|cui|unclassified)\b/i.exec(banner ?? '')?.[1] ?? 'other';
  return banner && markup`<div class="banner ${place} ${level.toLowerCase().replace(' ', '-')}">${banner}</div>`;
}

function alertMarkup(alert: string): Markup {
  const [label, ...rest] = alert.split(': ');
  return markup`<p class="alert" role="alert"><b>${label}:</b> ${rest.join(': ')}</p>`;
}

function heading({ run, alerts, rehearsal }: RunRecord): Markup {
  const ended = run.endedAt ? ` to ${utc(run.endedAt)}` : '';
  return markup`<header>
    <p class="kicker">${rehearsal ? 'Rehearsal on a clone' : 'Remediation report'} · Run ${run.id}</p>
    <h1>${run.subject.label}</h1>
    <p>${run.subject.facts.benchmark ?? run.subject.environment}</p>
    <p class="aside">${utc(run.startedAt)}${ended} · ${capital(run.outcome?.replace('_', ' ') ?? 'not ended')}</p>
    ${alerts.map(alertMarkup)}
  </header>`;
}

function proofSection({ proofs, warnings }: Run): Markup {
  const proof = proofs.at(-1);
  const checks = proof ? proofChecks(proof) : [];
  const earlier = [...warnings.values()].filter(
    ({ name }) => !checks.some((check) => check.name === name && check.status !== 'ok'),
  );
  const rows = [...checks, ...earlier].map(
    ({ name, status, detail }) =>
      markup`<tr><th scope="row">${name}</th><td><span class="key ${CHECK_TONES[status]}">${status}</span></td><td>${detail}</td></tr>`,
  );
  const how = proof?.restart ? 'a restart, the guards and a full scan' : 'the guards and a full scan';
  const lead = proof
    ? `The last proof (${how}) began at ${utc(proof.at)} and ${proof.held ? 'held' : 'DID NOT HOLD'}.`
    : 'This run made no proof, so it claims no new fix.';
  return markup`<section id="proof"><h2>Proof</h2><p>${lead}</p><table class="guards">${rows}</table></section>`;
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

function recordSection({ record, words, generator, created }: Page): Markup {
  const { run, survey, models, chain } = record;
  const used = models.map(
    ({ name, digest, device }) => `${name} on ${device}\nSHA-256 ${digest ?? 'unknown: the back end does not tell it'}`,
  );
  const rows = definitions(
    [
      ...Object.entries(run.subject.facts).map(([label, value]): [string, string] => [capital(label), value]),
      ['Scope', scopeText(run, words)],
      ['Started by', run.startedBy],
      ['Resumed by', run.options.by === run.startedBy ? undefined : run.options.by],
      ['Last full scan', survey && utc(survey.at)],
      ['Model', used.join('\n') || 'None was called'],
      ['Journal head', `${chain.head} (entry ${chain.entries})`],
      ['Report made', `${utc(created)} by ${generator}`],
    ],
    'record',
  );
  return markup`<section id="record"><h2>Record</h2>${rows}</section>`;
}

export function htmlReport(page: Page): string {
  const { record, words, banner } = page;
  const { run } = record;
  const rows = rowsOf(record);
  const results = run.after && [
    standingSection(record.target, words),
    scoreSection(rows, words),
    charts(rows, run.id),
    dutySection(rows, record, words),
    questionsSection(record.target, words),
  ];
  return markup`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${record.rehearsal && 'Rehearsal: '}${run.subject.label}: run ${run.id}</title>
    <style>${new Markup(STYLE)}</style>
    </head>
    <body class="${banner && 'marked'}">
    ${bannerMarkup(banner, 'head')}
    <main>
    ${heading(record)}${results}${proofSection(run)}${recordSection(page)}${run.after && itemSection(rows, record, words)}
    </main>
    ${bannerMarkup(banner, 'foot')}
    <script type="module">${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.source;
}
