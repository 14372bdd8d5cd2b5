import { Refusal } from '../../../../appliance/sdk.js';
import { decodeText, type Input } from './input.js';
import { findAll, outline } from '../../xml/skim.js';
import type { Results, RuleResult } from './types.js';
import { children, childText, type Element } from '../../xml/parse.js';

/** Where several results speak of one rule, the first of these stands: a pass never hides a part that nobody checked. */
const PRECEDENCE: RuleResult[] = [
  'fail',
  'error',
  'unknown',
  'notchecked',
  'informational',
  'pass',
  'notapplicable',
  'notselected',
];

export function mergeVerdicts(verdicts: RuleResult[]): RuleResult {
  const trusted: RuleResult[] = verdicts.map((verdict) => (verdict === 'fixed' ? 'unknown' : verdict));
  return PRECEDENCE.find((verdict) => trusted.includes(verdict)) ?? 'notchecked';
}

/** `fixed` is a scanner's word that its own script worked, and so is no verdict. */
export function verdictOf(ruleResult: Element): RuleResult {
  const word = childText(ruleResult, 'result').toLowerCase();
  return PRECEDENCE.find((verdict) => verdict === word) ?? 'unknown';
}

/** The last `TestResult` of an ARF, an XCCDF results file or a bare one, and a way to the OVAL results beside it. */
export function testResultIn({ text, source }: Input): { node: Element; oval: () => Element[] } {
  const { root, expand } = outline(text, source, {
    drop: ['report-requests', 'Profile', 'Group', 'Rule', 'Value'],
    defer: ['oval_results'],
  });
  const node = findAll(root, 'TestResult').at(-1);
  if (!node) {
    throw new Refusal(
      `${source} holds no scan results (no TestResult).`,
      'Give what the scanner wrote: ARF, or XCCDF results.',
    );
  }
  return { node, oval: () => findAll(root, 'oval_results').map(expand) };
}

export function readResults(data: Buffer, source: string): Results {
  const { node, oval } = testResultIn({ text: decodeText(data, source), source });
  const verdicts = new Map<string, RuleResult>();
  for (const result of children(node, 'rule-result')) {
    const id = result.attributes.idref ?? '';
    verdicts.set(id, mergeVerdicts([verdictOf(result), verdicts.get(id) ?? 'notselected']));
  }
  let parsed: Element[] | undefined;
  return {
    verdicts,
    // Megabytes after a full scan, and wanted only to explain a failure.
    get oval() {
      return (parsed ??= oval());
    },
  };
}
