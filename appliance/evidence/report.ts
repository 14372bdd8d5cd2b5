/** Makes a report of any format from a journal. Nothing here reaches the target. */
import { type KeyObject, createPublicKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { version } from '../support/assets.js';
import type { Config } from '../config.js';
import { sha256 } from '../support/digest.js';
import { Refusal } from '../errors.js';
import type { Journal } from '../journal/store.js';
import { answersFor } from '../standing/answers-file.js';
import { bundle } from './bundle.js';
import type { Page } from './html/page.js';
import { applianceKey, fingerprint, readPrivateKey } from './key.js';
import type { Files } from './manifest.js';
import { type RunRecord, recordOfRun } from './record.js';
import { type Exporter, PLAIN_WORDS, type Reporter } from './reporter.js';

export interface Source {
  journal: Journal;
  config: Pick<Config, 'file' | 'state' | 'answers' | 'report'>;
  target: string;
  /** Its number, where the journal is a rehearsal's. */
  rehearsal?: number;
  reporter?: Reporter;
  /** The skill's own table of the config. */
  table?: unknown;
}

export interface ReportRequest {
  format: string;
  /** By default the latest. */
  run?: number;
  /** The values of the options that the skill added to `report`. */
  options?: Record<string, unknown>;
}

export interface Report {
  record: RunRecord;
  /** What to call it where the user gives no name. */
  name: string;
  /** A bundle is several files. */
  content: Buffer | Files;
  /** The fingerprint of the key that signed a bundle. */
  signer?: string;
  inputs: string[];
  warnings: string[];
}

function signingKey({ file, state, report }: Source['config']): KeyObject {
  return report.key ? readPrivateKey(resolve(dirname(file), report.key)) : applianceKey(state);
}

/** Preact is loaded only for a report that has a page. */
async function html(page: Page): Promise<Buffer> {
  return Buffer.from((await import('./html/page.js')).htmlReport(page));
}

async function bundleOf(
  { journal, config, target, reporter }: Source,
  page: Page,
  exporter: Exporter | undefined,
): Promise<Pick<Report, 'content' | 'signer' | 'warnings'>> {
  const reports: Files = new Map([['report.html', await html(page)]]);
  const warnings = new Set<string>();
  for (const [format, ending] of Object.entries(reporter?.formats ?? {})) {
    const lack = exporter?.lacks(format);
    const written = lack ? undefined : await exporter?.write(format);
    if (written) reports.set(`report.${ending}`, written.data);
    for (const warning of written?.warnings ?? [`The bundle has no ${format}: ${lack}`]) warnings.add(warning);
  }
  const key = signingKey(config);
  const inputs = (exporter?.inputs ?? []).map((file) => ({ name: basename(file), sha256: sha256(readFileSync(file)) }));
  const { record, generator, created } = page;
  const content = bundle({
    ...{ record, journal, reports, key, generator, inputs },
    target: record.rehearsal ? `rehearsal-clone-of-${target}` : target,
    created: new Date(created).toISOString(),
    behind: (undo) => exporter?.behind(undo) ?? [],
  });
  return { content, signer: fingerprint(createPublicKey(key)), warnings: [...warnings] };
}

export async function writeReport(source: Source, { format, run, options = {} }: ReportRequest): Promise<Report> {
  const { journal, config, target, rehearsal, reporter } = source;
  const { banner, due_days: dueDays } = config.report;
  const rehearsed = rehearsal ? { target, number: rehearsal } : undefined;
  const record = recordOfRun(journal, run, answersFor(config.answers, target), rehearsed);
  const words = reporter?.words ?? PLAIN_WORDS;
  const page = { record, words, banner, generator: `stigwright ${version()}`, created: Date.now() };
  const occasion = record.run.id ? `run-${record.run.id}` : 'baseline-scan';
  const name = rehearsal ? `rehearsal-${rehearsal}-on-a-clone-of-${target}` : `${target}-${occasion}`;
  const exporting = {
    record,
    blobs: journal.blobs,
    config: source.table,
    configFile: config.file,
    banner,
    dueDays,
    options,
  };
  const exporter = await reporter?.open(exporting);
  const inputs = exporter?.inputs ?? [];
  // The record was folded for this report alone, so it may be added to.
  for (const { item } of record.state.items.values()) item.facts = exporter?.factsOf(item) ?? item.facts;
  if (format === 'html') {
    return { record, name: `${name}.html`, content: await html(page), inputs, warnings: [] };
  }
  if (format === 'bundle') return { record, name, inputs, ...(await bundleOf(source, page, exporter)) };
  const ending = new Map(Object.entries(reporter?.formats ?? {})).get(format);
  if (!exporter || !ending) throw new Refusal(`There is no report format "${format}".`, 'See `report --help`.');
  const { data, warnings } = await exporter.write(format);
  return { record, name: `${name}.${ending}`, content: data, inputs, warnings };
}
