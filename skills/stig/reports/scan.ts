import { isIP } from 'node:net';
import { Refusal } from '../../../appliance/sdk.js';
import { benchmarksIn, rulesOf } from '../scap/content/benchmark.js';
import { identifiersOf, shortId } from '../scap/content/ids.js';
import { holding, readInput, type Input } from '../scap/content/input.js';
import { stigSettings } from '../scap/content/profile.js';
import { testResultIn, verdictOf } from '../scap/content/results.js';
import { buildRule, severityOf } from '../scap/content/rule.js';
import type { Rule } from '../scap/content/types.js';
import { child, children, childText, textOf, type Element } from '../xml/parse.js';
import type { Host, Outcome, Scan } from './types.js';

function hostOf(result: Element): Host {
  const facts = (name: string): string[] =>
    children(child(result, 'target-facts'), 'fact')
      .filter(({ attributes }) => attributes.name?.toLowerCase().endsWith(`:${name}`))
      .map((fact) => textOf(fact).trim());
  const addresses = children(result, 'target-address')
    .map((address) => textOf(address).trim())
    .filter((address) => isIP(address) && !/^(127\.|[0:]+1$|fe80:)/i.test(address));
  return {
    name: childText(result, 'target') || (facts('host_name')[0] ?? ''),
    fqdn: facts('fqdn')[0],
    ip: addresses.find((address) => isIP(address) === 4) ?? addresses[0],
    mac: facts('mac').find((mac) => /[1-9a-f]/i.test(mac)),
  };
}

/** XCCDF allows a time without a zone; it is taken as UTC, so that no export depends on where it is made. */
function endOf(result: Element, source: string): string {
  const written = (result.attributes['end-time'] ?? '').trim();
  const time = new Date(/(Z|[+-]\d\d:?\d\d)$/i.test(written) ? written : `${written}Z`);
  if (/^\d{4}-\d\d-\d\dT/.test(written) && !Number.isNaN(time.getTime())) return time.toISOString();
  throw new Refusal(
    `${source} does not say when the scan ended (end-time is ${JSON.stringify(written)}).`,
    'Give the results as the scanner wrote them.',
  );
}

interface Described {
  rule: (id: string) => Rule | undefined;
  /** Whether a rule that was not selected is missed. SSG cites a STIG ID on alternatives that its profile never runs. */
  belongs: (id: string) => boolean;
}

function describedIn(content: Input): Described {
  const [found] = benchmarksIn(content);
  if (!found) return { rule: () => undefined, belongs: () => true };
  const benchmark = { ...found, stream: undefined };
  const items = new Map(rulesOf(benchmark).map((item) => [item.id, item]));
  const settings = stigSettings(benchmark);
  const selected = new Map(settings.rules.map((item) => [item.id, item]));
  return {
    rule(id) {
      const item = selected.get(id) ?? items.get(id);
      return item && buildRule(benchmark, settings, { ...item, node: benchmark.expand(item.node) });
    },
    belongs: (id) => selected.has(id),
  };
}

function outcomeOf(result: Element, rule: Rule | undefined): Outcome {
  const { idref: id = '', severity } = result.attributes;
  const bare = { id, shortId: shortId(id), title: '', description: '', fixText: '', ...identifiersOf(result) };
  return {
    ...(rule ?? bare),
    severity: severityOf(severity ?? rule?.severity),
    verdict: verdictOf(result),
    details: children(result, 'message').map(textOf).join('\n').trim() || undefined,
  };
}

/** SSG's rules get their STIG IDs from the benchmark, which most results embed. */
export function scanIn(results: Input): Scan {
  const { node } = testResultIn(results);
  const described = describedIn(results);
  const outcomes = children(node, 'rule-result').flatMap((result) => {
    const id = result.attributes.idref ?? '';
    return verdictOf(result) === 'notselected' && !described.belongs(id) ? [] : outcomeOf(result, described.rule(id));
  });
  const { id, href = '' } = child(node, 'benchmark')?.attributes ?? {};
  return {
    source: results.source,
    host: hostOf(node),
    time: endOf(node, results.source),
    scanner: node.attributes['test-system'] ?? 'unknown',
    benchmark: { id: id ?? href, version: node.attributes.version ?? '' },
    outcomes,
  };
}

export async function readScan(file: string): Promise<Scan> {
  return scanIn(await readInput(file, holding('TestResult')));
}
