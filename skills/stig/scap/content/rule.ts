import type { Severity } from '../../../../appliance/sdk.js';
import { idOf, SHELL_FIX, type Benchmark, type Item } from './benchmark.js';
import { applicability, candidatesOf, checkOf, extensionsOf, referencesOf, simpleChecks } from './checks.js';
import { identifiersOf, shortId } from './ids.js';
import { idrefs, type Settings } from './profile.js';
import { prose, withoutDisaTags, type Substitute } from './prose.js';
import type { Rule } from './types.js';
import type { OvalCheck } from '../oval/types.js';
import { child, children, childText, descendants, textOf, type Element } from '../../xml/parse.js';

export function severityOf(word: string | undefined): Severity {
  return (['high', 'medium', 'low'] as const).find((known) => known === word?.trim().toLowerCase()) ?? 'unknown';
}

function substitution(benchmark: Benchmark, { values }: Settings): Substitute {
  return ({ attributes: { idref = '', use } }) => {
    const value = benchmark.values.get(idref);
    if (value) return use === 'title' ? childText(value, 'title') : values.get(idref)?.join(',');
    const plain = children(benchmark.node, 'plain-text').find((node) => idOf(node) === idref);
    return plain && textOf(plain);
  };
}

/** A fix for another platform than the benchmark's is passed over. */
function shellFix(benchmark: Benchmark, rule: Element): Element | undefined {
  const platforms = idrefs(benchmark.node, 'platform').flat();
  return children(rule, 'fix').find(
    ({ attributes: { system = '', platform } }) =>
      SHELL_FIX.test(system) && (!platform || platforms.includes(platform)),
  );
}

/** A script with a hole in it is worse than none. */
function fillFix(fix: Element | undefined, substitute: Substitute): Rule['fix'] {
  if (!fix) return undefined;
  const parts = fix.children.map((part) =>
    typeof part === 'string' ? part : part.name === 'sub' ? substitute(part) : undefined,
  );
  const script = parts.join('');
  return parts.includes(undefined) || !script.trim() ? undefined : { script };
}

function ovalChecks(benchmark: Benchmark, check: Element, { values }: Settings): OvalCheck[] {
  const variables: Record<string, string[]> = {};
  for (const { attributes } of children(check, 'check-export')) {
    const value = values.get(attributes['value-id'] ?? '');
    if (value) variables[attributes['export-name'] ?? ''] = value;
  }
  return referencesOf(benchmark, check).map(({ document, definition }) => ({ document, definition, variables }));
}

function valuesUsed(users: (Element | undefined)[], { values }: Settings): Record<string, string> {
  const ids = users
    .flatMap((user) => descendants(user))
    .map(({ attributes }) => attributes['value-id'] ?? attributes.idref ?? '');
  return Object.fromEntries(
    ids.filter((id) => values.has(id)).map((id) => [shortId(id), values.get(id)?.join(',') ?? '']),
  );
}

export function buildRule(benchmark: Benchmark, settings: Settings, item: Item): Rule {
  const { id, node } = item;
  const substitute = substitution(benchmark, settings);
  const text = (name: string): string => prose(child(node, name), substitute);
  const groups = item.groups.map((group) => shortId(group.id));
  const identifiers = identifiersOf(node, groups);
  const checks = simpleChecks(checkOf(node));
  const others = checks.length > 0 ? [] : candidatesOf(node);
  const checkScript = others
    .flatMap((check) => extensionsOf(benchmark, check).map(([, one]) => textOf(one)))
    .join('\n');
  const unscored = node.attributes.role === 'unscored';
  const fix = unscored ? undefined : shellFix(benchmark, node);
  return {
    id,
    shortId: (/^SV-\d/.test(shortId(id)) && identifiers.stigIds[0]) || shortId(id),
    title: text('title').replace(/\s+/g, ' '),
    severity: severityOf(node.attributes.severity),
    description: withoutDisaTags(text('description')),
    fixText: text('fixtext'),
    warnings: children(node, 'warning').map((warning) => prose(warning, substitute).replace(/\s+/g, ' ')),
    ...(unscored && { unscored }),
    ...identifiers,
    groups,
    requires: idrefs(node, 'requires'),
    conflicts: idrefs(node, 'conflicts').flat(),
    values: valuesUsed([...checks, ...others, fix], settings),
    fix: fillFix(fix, substitute),
    checks: checks.flatMap((check) => ovalChecks(benchmark, check, settings)),
    ...(checkScript && { checkScript }),
    conditions: applicability(benchmark, [item]).references.map(({ document, definition }) => ({
      document,
      definition,
      variables: {},
    })),
  };
}
