/** Reads people's answers out of a checklist, or out of an answer file of Evaluate-STIG. */
import { type Imported, digestOfText, groupBy, oneLine, statusNamed } from '../../../appliance/sdk.js';
import { readInput } from '../scap/content/input.js';
import { type Element, children, childText, parseXml } from '../xml/parse.js';
import { sameHost } from './asset.js';
import { checklistIn } from './read.js';
import { readRow } from './row.js';
import type { Checklist, Host } from './types.js';

const KNOWN = /<CHECKLIST|"stigs"|<STIGComments/;

/** Nothing where the checklist is about the target, or names no host. */
function otherHost({ name, fqdn = '', ip = '' }: Host, hostNames: string[]): string | undefined {
  // An address counts only without a name, since guests behind a NAT share theirs.
  const named = [name, fqdn].map((one) => one.trim()).filter((one) => one && one !== 'unknown');
  const claimed = named.length > 0 ? named : ip.split(/[\s,;]+/).filter(Boolean);
  const pairs = claimed.flatMap((one) => hostNames.map((ours) => [one, ours] as const));
  const same = ([one, ours]: readonly [string, string]): boolean => sameHost({ name: one }, { name: ours });
  const namesakes = pairs.filter((pair) => {
    const [one = [], ours = []] = pair.map((whole) => whole.toLowerCase().split('.'));
    return one.length > 1 && ours.length > 1 && one[0] === ours[0] && /\D/.test(one[0] ?? '');
  });
  if (namesakes.length > 0) return namesakes.some(same) ? undefined : namesakes[0]?.[0];
  return pairs.some(same) ? undefined : claimed[0];
}

function fromChecklist({ entries, host }: Checklist, hostNames: string[]): Imported {
  const other = otherHost(host, hostNames);
  const answers: Imported['answers'] = [];
  const left: { rule: string; why: string }[] = [];
  const repeated: string[] = [];
  for (const entry of entries) {
    const { stigId: rule, checkText, override } = entry;
    const { answer, why, ours } = readRow(entry);
    const elsewhere = other && `it is about ${other}, another host (if that is this target, add --host ${other})`;
    if (!answer && !why && !ours && !override) continue;
    if (elsewhere || why) left.push({ rule, why: [elsewhere, why].filter(Boolean).join(', and ') });
    else if (ours) repeated.push(rule);
    else if (answer && !rule) left.push({ rule: 'A row', why: `it has no STIG ID: "${oneLine(answer.comment, 80)}"` });
    else if (answer) answers.push({ rule, ...answer, text: checkText ? digestOfText(checkText) : undefined });
    if (override && !other) left.push({ rule, why: 'its severity override, which only --carry keeps' });
  }
  const byReason = [...groupBy(left, ({ why }) => why)];
  return { answers, repeated, left: byReason.map(([why, own]) => `${own.map(({ rule }) => rule).join(', ')}: ${why}`) };
}

/** The older form has the fields in the key itself, and the newer in each of its `Answer`s. */
function fromAnswerKey(rule: string, key: Element): Imported {
  const imported: Imported = { answers: [], left: [] };
  const name = key.attributes.Name ?? '';
  for (const node of children(key, 'Answer').length > 0 ? children(key, 'Answer') : [key]) {
    const expected = node.attributes.ExpectedStatus ?? childText(node, 'ExpectedStatus');
    const limits = ['Hostname', 'Instance', 'Database', 'Site', 'ResultHash'].filter((limit) => node.attributes[limit]);
    const [status, comment] = [statusNamed(childText(node, 'ValidTrueStatus')), childText(node, 'ValidTrueComment')];
    const why = [
      childText(node, 'ValidationCode') && 'it depends on ValidationCode, which is never run',
      statusNamed(expected) && `it is for a rule that Evaluate-STIG found to be ${expected}`,
      limits.length > 0 && `it is limited by ${limits.join(' and ')}`,
      !(status && comment) && 'it gives no status and comment',
    ].find(Boolean);
    if (why || !status) imported.left.push(`${rule}, key ${name}: ${why}`);
    else imported.answers.push({ rule, status, comment, ...(!/^default$/i.test(name) && { target: name }) });
  }
  return imported;
}

export async function readOthersAnswers(file: string, hostNames: string[]): Promise<Imported | undefined> {
  if (/\.ya?ml$/i.test(file)) return undefined;
  const input = await readInput(file, KNOWN);
  if (!KNOWN.test(input.text)) return undefined;
  if (!input.text.includes('<STIGComments')) return fromChecklist(checklistIn(input), hostNames);
  const keys = children(parseXml(input.text, input.source), 'Vuln').flatMap((vuln) =>
    children(vuln, 'AnswerKey').map((key) => fromAnswerKey(vuln.attributes.ID ?? '', key)),
  );
  return { answers: keys.flatMap(({ answers }) => answers), left: keys.flatMap(({ left }) => left) };
}
