import { z } from 'zod';
import { Refusal, messageOf } from '../../../appliance/sdk.js';
import { readInput, type Input } from '../scap/content/input.js';
import { severityOf } from '../scap/content/rule.js';
import { findAll } from '../xml/skim.js';
import { child, children, childText, parseXml, textOf, type Element } from '../xml/parse.js';
import { CKL_STATUS } from './checklist.js';
import { paragraphs } from './text.js';
import type { Answer, Checklist, Status } from './types.js';

const CURE = 'Give a .ckl or .cklb file as STIG Viewer or STIG Manager saves it.';

/** Both formats spell a status with the same letters. */
function statusFrom(word: string, stigId: string, source: string): Status {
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

/** A justification that overrides nothing has no place in CKLB, so it joins the comments. */
function remarksFrom(
  comments: string,
  { severity: word, reason }: { severity: string; reason: string },
  stigId: string,
  source: string,
): Pick<Answer, 'comments' | 'override'> {
  const severity = severityOf(word);
  if (severity !== 'unknown') return { comments, override: { severity, reason } };
  if (!word.trim()) return { comments: paragraphs([comments, reason.trim()]) };
  throw new Refusal(
    `${source} overrides the severity of ${stigId} with ${JSON.stringify(word)}.`,
    'Make it high, medium or low.',
  );
}

function cklEntry(vuln: Element, source: string): Checklist['entries'][number] {
  const data = new Map(
    children(vuln, 'STIG_DATA').map((pair) => [childText(pair, 'VULN_ATTRIBUTE'), childText(pair, 'ATTRIBUTE_DATA')]),
  );
  const stigId = data.get('Rule_Ver') ?? '';
  const written = (name: string): string => textOf(child(vuln, name));
  return {
    stigId,
    checkText: data.get('Check_Content') ?? '',
    status: statusFrom(written('STATUS'), stigId, source),
    details: written('FINDING_DETAILS'),
    ...remarksFrom(
      written('COMMENTS'),
      { severity: written('SEVERITY_OVERRIDE'), reason: written('SEVERITY_JUSTIFICATION') },
      stigId,
      source,
    ),
  };
}

function readCkl({ text, source }: Input): Checklist {
  const root = parseXml(text, source);
  if (root.name !== 'CHECKLIST') throw new Refusal(`${source} is not a checklist: its root is ${root.name}.`, CURE);
  const asset = (name: string): string => childText(child(root, 'ASSET'), name);
  const named = findAll(root, 'SI_DATA').find((pair) => childText(pair, 'SID_NAME') === 'customname');
  return {
    source,
    host: {
      name: asset('HOST_NAME'),
      fqdn: asset('HOST_FQDN'),
      ip: asset('HOST_IP'),
      mac: asset('HOST_MAC'),
      role: asset('ROLE'),
      comment: asset('TARGET_COMMENT'),
      assetType: asset('ASSET_TYPE'),
      techArea: asset('TECH_AREA'),
      webOrDatabase: /^(?:true|1)$/i.test(asset('WEB_OR_DATABASE')),
      site: asset('WEB_DB_SITE'),
      instance: asset('WEB_DB_INSTANCE'),
    },
    marking: asset('MARKING') || undefined,
    title: childText(named, 'SID_DATA') || undefined,
    entries: findAll(root, 'VULN').map((vuln) => cklEntry(vuln, source)),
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
    .object({
      ...{ host_name: words, fqdn: words, ip_address: words, mac_address: words, role: words, comments: words },
      ...{ target_type: words, technology_area: words, web_db_site: words, web_db_instance: words },
      is_web_database: z.union([z.boolean(), z.stringbool()]).nullish(),
    })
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

function readCklb(input: Input): Checklist {
  const { source } = input;
  const { title, target_data: target, stigs } = parseCklb(input);
  const [, marking, name = ''] = /^(?:\((.+?)\) )?([^]*)$/.exec(title) ?? [];
  return {
    source,
    marking,
    title: name === `${target?.host_name} ${stigs[0]?.stig_id}` ? undefined : name || undefined,
    host: {
      name: target?.host_name ?? '',
      fqdn: target?.fqdn,
      ip: target?.ip_address,
      mac: target?.mac_address,
      role: target?.role,
      comment: target?.comments,
      assetType: target?.target_type,
      techArea: target?.technology_area,
      webOrDatabase: target?.is_web_database ?? undefined,
      site: target?.web_db_site,
      instance: target?.web_db_instance,
    },
    entries: stigs
      .flatMap(({ rules }) => rules)
      .map((rule) => {
        const stigId = rule.rule_version.trim();
        const { severity = '', reason = '' } = rule.overrides?.severity ?? {};
        return {
          stigId,
          checkText: rule.check_content,
          status: statusFrom(rule.status, stigId, source),
          details: rule.finding_details,
          ...remarksFrom(rule.comments, { severity, reason }, stigId, source),
        };
      }),
  };
}

/** CKL or CKLB, told apart by what the file holds and not by its name. */
export function checklistIn(input: Input): Checklist {
  return /^[{[]/.test(input.text) ? readCklb(input) : readCkl(input);
}

export async function readChecklist(file: string): Promise<Checklist> {
  return checklistIn(await readInput(file, /<CHECKLIST|"stigs"/));
}
