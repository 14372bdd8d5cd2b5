import { basename } from 'node:path';
import { Refusal } from '../../../../appliance/sdk.js';
import { benchmarksIn, idOf, noBenchmark, rulesOf, type Benchmark, type Item } from '../../scap/content/benchmark.js';
import { identifiersOf, shortId } from '../../scap/content/ids.js';
import { holding, readInput, type Input } from '../../scap/content/input.js';
import { disaField } from '../../scap/content/prose.js';
import { severityOf } from '../../scap/content/rule.js';
import { child, children, childText, textOf } from '../../xml/parse.js';
import type { Manual, Requirement } from '../types.js';

function requirementOf(benchmark: Benchmark, { id, node, groups }: Item): Requirement {
  const rule = benchmark.expand(node);
  const group = groups.at(-1);
  const check = children(rule, 'check').find((candidate) => child(candidate, 'check-content'));
  const { name = 'M', href = '' } = child(check, 'check-content-ref')?.attributes ?? {};
  const tagged = childText(rule, 'description');
  return {
    stigId: childText(rule, 'version'),
    vulnId: shortId(group?.id ?? ''),
    ruleId: shortId(id),
    groupTitle: childText(group?.node, 'title'),
    title: childText(rule, 'title'),
    severity: severityOf(rule.attributes.severity),
    weight: rule.attributes.weight ?? '10.0',
    discussion: disaField(tagged, 'VulnDiscussion'),
    checkText: childText(check, 'check-content'),
    checkRef: { name, href },
    fixText: childText(rule, 'fixtext'),
    ccis: identifiersOf(rule).ccis,
    legacyIds: children(rule, 'ident')
      .filter(({ attributes }) => attributes.system?.includes('legacy'))
      .map((ident) => textOf(ident).trim()),
    tagged,
  };
}

export function manualIn(input: Input): Manual {
  const [benchmark] = benchmarksIn(input);
  if (!benchmark) throw noBenchmark(input.source);
  const rules = benchmark.stream ? [] : rulesOf(benchmark);
  const requirements = rules.map((rule) => requirementOf(benchmark, rule));
  if (!rules[0] || !requirements.some(({ stigId, checkText }) => stigId && checkText)) {
    throw new Refusal(
      `${input.source} is not a manual STIG: a checklist built from it would lack check texts and the rules that no scanner checks.`,
      "Give DISA's STIG zip as downloaded, or the *_Manual-xccdf.xml inside it.",
    );
  }
  const { node } = benchmark;
  const release = children(node, 'plain-text').find((text) => idOf(text) === 'release-info');
  return {
    id: shortId(idOf(node)),
    title: childText(node, 'title'),
    description: childText(node, 'description'),
    version: childText(node, 'version'),
    releaseInfo: textOf(release).trim(),
    fileName: basename(input.entry ?? input.source),
    targetKey: childText(child(benchmark.expand(rules[0].node), 'reference'), 'identifier'),
    requirements,
  };
}

export async function readManual(file: string): Promise<Manual> {
  return manualIn(await readInput(file, holding('check-content')));
}
