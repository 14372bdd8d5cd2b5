import { z } from 'zod';
import { Refusal, messageOf } from '../../../appliance/sdk.js';
import { readInput, type Input } from '../scap/content/input.js';
import { severityOf } from '../scap/content/rule.js';
import { findAll } from '../xml/skim.js';
import { child, children, childText, parseXml, textOf, type Element } from '../xml/parse.js';
import { CKL_STATUS, HOST_FIELDS } from './checklist.js';
import { paragraphs } from './text.js';
import type { Checklist, Host, Status } from './types.js';

const CURE = 'Give a .ckl or .cklb file as STIG Viewer or STIG Manager saves it.';

/** A row of either format, in the file's own words. */
type Row = Record<'stigId' | 'checkText' | 'status' | 'details' | 'comments' | 'severity' | 'reason', string>;

/** Both formats spell a status with the same letters. */
function statusFrom({ status: word, stigId }: Row, source: string): Status {
  const letters = (text: string): string => text.toLowerCase().replace(/[_\s]/g, '');
  const status = (Object.keys(CKL_STATUS) as Status[]).find(
    (known) => letters(known) === letters(word.trim() || 'not_reviewed'),
  );
  if (status) return status;
  throw new Refusal(
    `${source} gives ${stigId} the status ${JSON.stringify(word)}.`,
    `Make it one of ${Object.values(CKL_STATUS).join(', ')}.`,
  );
}

function entryFrom(row: Row, source: string): Checklist['entries'][number] {
  const { stigId, checkText, details, comments, reason } = row;
  const entry = { stigId, checkText, details, status: statusFrom(row, source) };
  const severity = severityOf(row.severity);
  if (severity !== 'unknown') return { ...entry, comments, override: { severity, reason } };
  // A justification that overrides nothing has no place in CKLB, so it joins the comments.
  if (!row.severity.trim()) return { ...entry, comments: paragraphs([comments, reason.trim()]) };
  throw new Refusal(
    `${source} overrides the severity of ${stigId} with ${JSON.stringify(row.severity)}.`,
    'Make it high, medium or low.',
  );
}

function hostFrom(written: (ckl: string, cklb: string) => string): Host {
  const fields = Object.fromEntries(HOST_FIELDS.map(([field, ckl, cklb]) => [field, written(ckl, cklb)]));
  return { name: '', ...fields, webOrDatabase: z.stringbool().catch(false).parse(fields.webOrDatabase) };
}

function cklRow(vuln: Element): Row {
  const data = new Map(
    children(vuln, 'STIG_DATA').map((pair) => [childText(pair, 'VULN_ATTRIBUTE'), childText(pair, 'ATTRIBUTE_DATA')]),
  );
  const written = (name: string): string => textOf(child(vuln, name));
  return {
    stigId: data.get('Rule_Ver') ?? '',
    checkText: data.get('Check_Content') ?? '',
    status: written('STATUS'),
    details: written('FINDING_DETAILS'),
    comments: written('COMMENTS'),
    severity: written('SEVERITY_OVERRIDE'),
    reason: written('SEVERITY_JUSTIFICATION'),
  };
}

function readCkl({ text, source }: Input): Checklist {
  const root = parseXml(text, source);
  if (root.name !== 'CHECKLIST') throw new Refusal(`${source} is not a checklist: its root is ${root.name}.`, CURE);
  const asset = (name: string): string => childText(child(root, 'ASSET'), name);
  const named = findAll(root, 'SI_DATA').find((pair) => childText(pair, 'SID_NAME') === 'customname');
  return {
    source,
    host: hostFrom(asset),
    marking: asset('MARKING') || undefined,
    title: childText(named, 'SID_DATA') || undefined,
    entries: findAll(root, 'VULN').map((vuln) => entryFrom(cklRow(vuln), source)),
  };
}

/** STIG Manager writes null for a field that is empty. */
const words = z
  .string()
  .nullish()
  .transform((text) => (text ?? '').replace(/\r\n?/g, '\n'));
const cklbRule = z.object({
  rule_version: words,
  check_content: words,
  status: words,
  finding_details: words,
  comments: words,
  overrides: z.object({ severity: z.object({ severity: words, reason: words }).nullish() }).nullish(),
});
const cklb = z.object({
  title: words,
  target_data: z
    .object(Object.fromEntries(HOST_FIELDS.map(([, , name]) => [name, words.or(z.boolean().transform(String))])))
    .nullish(),
  stigs: z.array(z.object({ stig_id: words, rules: z.array(cklbRule).default([]) })),
});

function parseCklb({ text, source }: Input): z.infer<typeof cklb> {
  try {
    return cklb.parse(JSON.parse(text));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    throw issue
      ? new Refusal(`${source} is not a checklist (${issue.path.join('.')}: ${issue.message}).`, CURE)
      : new Refusal(
          `${source} is not valid JSON (${messageOf(error)}).`,
          `It may have been cut off in transfer. ${CURE}`,
        );
  }
}

function cklbRow(rule: z.infer<typeof cklbRule>): Row {
  const { rule_version: id, check_content: checkText, finding_details: details, status, comments } = rule;
  const { severity = '', reason = '' } = rule.overrides?.severity ?? {};
  return { stigId: id.trim(), checkText, status, details, comments, severity, reason };
}

function readCklb(input: Input): Checklist {
  const { source } = input;
  const { title, target_data: target, stigs } = parseCklb(input);
  const [, marking, name = ''] = /^(?:\((.+?)\) )?([^]*)$/.exec(title) ?? [];
  return {
    source,
    marking,
    title: name === `${target?.host_name} ${stigs[0]?.stig_id}` ? undefined : name || undefined,
    host: hostFrom((_, field) => target?.[field] ?? ''),
    entries: stigs.flatMap(({ rules }) => rules.map((rule) => entryFrom(cklbRow(rule), source))),
  };
}

/** CKL or CKLB, told apart by what the file holds and not by its name. */
export function checklistIn(input: Input): Checklist {
  return /^[{[]/.test(input.text) ? readCklb(input) : readCkl(input);
}

export async function readChecklist(file: string): Promise<Checklist> {
  return checklistIn(await readInput(file, /<CHECKLIST|"stigs"/));
}
