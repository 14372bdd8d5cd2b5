/** Writes the part of a brief that is about one rule. Reading the prompt is a CPU's main cost, so it is kept short. */
import { asset } from '../../../../appliance/sdk.js';
import type { Need } from '../needs/need.js';
import { clip } from '../prompt-text.js';
import { digest, proseOf } from '../rule-text.js';
import { placeholder } from '../../subsystems/site.js';
import type { Situation } from '../situation.js';

const MAX_FINDINGS = 8;

function render(name: string, fields: Record<string, string>): string {
  const template = asset(import.meta.url, `prompts/${name}.md`);
  return template.replace(/\$\{(\w+)\}/g, (_, field: string) => fields[field] ?? '').trim();
}

function ruleText({ rule, site }: Situation, system: string, keywords: string[], budget: number): string {
  const text = render('rule', { system, title: rule.title, text: digest(proseOf(rule), keywords, budget) });
  const placeholders = Object.keys(site).map(placeholder).join(', ');
  return placeholders ? `${text}\n\n${render('site', { placeholders })}` : text;
}

export function leadsTask(leads: string): string {
  return render('leads', { leads });
}

/** Told what the check lacks, a small model writes that fix again. So this leaves it out. */
export function defeatedTask(situation: Situation, needs: Need[], system: string): string {
  const keywords = needs.flatMap((need) => need.keywords);
  return ruleText(situation, system, keywords, 400);
}

/** With the whole grammar open, the Worker gets more of the rule, and the tests as they are written. */
export function fullTask(situation: Situation, needs: Need[], system: string, wide: boolean): string {
  const keywords = needs.flatMap((need) => need.keywords);
  const exact = wide ? situation.tests.filter((test) => test.unmet && !test.escape).map((test) => test.words) : [];
  const all = [
    ...new Set([...situation.notInEffect.map(({ text }) => text), ...needs.map((need) => need.say), ...exact]),
  ].filter(Boolean);
  const shown = all.slice(0, MAX_FINDINGS).map((finding) => `- ${clip(finding, wide ? 500 : 1500)}`);
  const more = all.length > shown.length ? [`- and ${all.length - shown.length} more`] : [];
  return [
    wide && render('steps', {}),
    ruleText(situation, system, keywords, wide ? 1600 : 600),
    all.length > 0 && render('findings', { findings: [...shown, ...more].join('\n') }),
  ]
    .filter(Boolean)
    .join('\n\n');
}
