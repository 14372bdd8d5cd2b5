/** Makes a journal's change set ready for other hosts. It needs neither the target nor the content. */
import {
  type Attempt,
  type ChangeSet,
  type Item,
  type Journal,
  Refusal,
  count,
  oneLine,
  printable,
} from '../../../../appliance/sdk.js';
import { changeBody } from '../../undo/change-body.js';
import { type Site, PLACEHOLDER, isCommand, maskSite, placeholder } from '../../subsystems/site.js';
import { exitCodeOf, stepsBegunOf, systemOf } from '../upgrade.js';
import { SITE_VALUES, jobCommand } from '../../fix/rules/site.js';
import { everyOf, triggered } from '../../subsystems/index.js';
import { type Hardening, type RuleChange, type Variable, variablesIn } from './hardening.js';
import { History } from './history.js';
import { NotPortable, Placement } from './steps.js';

export interface Composed {
  hardening: Hardening;
  exported: { id: string; origin: string; attempt: number; tags: string[] }[];
  warnings: string[];
}

export const NOTHING_PROVEN = new Refusal(
  'No change on this target is proven, so there is nothing to export.',
  '`run` makes changes and proves them, and `status` shows which rules are FIXED. For those of a rehearsal, use `stigwright --rehearsal export`.',
);

const plainName = ({ name }: Item): string => name.replace(/\W/g, '_');
const scriptVariable = (item: Item): string => `fix_${plainName(item).toLowerCase()}`;

function heading(item: Item): Pick<RuleChange, 'title' | 'tags'> {
  const { 'STIG ID': stigIds = [], 'Vuln ID': vulnIds = [] } = item.facts;
  const tags = [...new Set([...stigIds, ...vulnIds, item.name])].filter((tag) => /^\w[\w.-]*$/.test(tag));
  return { title: printable(oneLine(`${stigIds.join(' ')} ${item.title}`)), tags };
}

/** A rule with nothing to apply keeps its tags, so that asking for it by one is never met with silence. */
function notice(item: Item, text: string): RuleChange {
  return { ...heading(item), steps: [], followUps: [], activations: [], notice: text };
}

/** The content's scripts take each XCCDF value in a line of its own, whatever the config says by now. */
function withoutSiteValues(text: string): string {
  return text.replace(/^([ \t]*(\w+)=')[^'\n]*'$/gm, (line, start: string, id: string) => {
    const known = SITE_VALUES.find(({ values }) => values?.test(id));
    return known ? `${start}${placeholder(known.name)}'` : line;
  });
}

function ruleChangeOf(item: Item, attempt: Attempt, history: History, warnings: string[]): RuleChange {
  const body = changeBody.parse(attempt.change.body);
  const { applied } = attempt;
  const code = applied ? exitCodeOf(applied) : 0;
  const name = plainName(item) + (attempt.repairs ? `-repair-${attempt.attempt}` : '');
  const activations = triggered('activate', applied?.resources ?? []).map((subsystem) => ({
    name: `Load the ${subsystem.name} configuration`,
    script: subsystem.script,
    args: [],
  }));
  const rule = { ...heading(item), activations };
  rule.title += ` (${attempt.origin}${attempt.repairs ? ', after a later change undid it' : ''})`;

  if (body.kind === 'steps') {
    if (code) warnings.push(`${item.name} passed although its plan ended in an error, and may end so again.`);
    const begun = applied && code ? body.steps.slice(0, stepsBegunOf(applied, body.steps)) : body.steps;
    const { steps, followUps, once } = new Placement(begun, { name, attempt, history, code });
    return { ...rule, steps, followUps, once: once ? `${name}-${attempt.digest}` : undefined };
  }
  const mask =
    attempt.origin === 'upstream' ? withoutSiteValues : (text: string): string => maskSite(text, history.site);
  const script = body.kind === 'file' ? placeholder(scriptVariable(item)) : mask(body.script);
  const interpreter = /^#!(.+)/.exec(attempt.change.text)?.[1]?.trim().split(/\s+/) ?? ['bash'];
  return { ...rule, steps: [{ step: 'shell', script, name, interpreter, accepted: code }], followUps: [] };
}

function commandsIn(rules: RuleChange[]): string[] {
  return [...new Set([...JSON.stringify(rules).matchAll(PLACEHOLDER)].map(([, name = '']) => name))].filter(isCommand);
}

function validationFor(attempts: Attempt[]): string {
  const paths = attempts.flatMap(({ applied }) => applied?.resources ?? []).map((one) => one.replace(/^file:/, ''));
  return everyOf('validators')
    .filter(({ reads }) => paths.some((path) => reads.test(path)))
    .map(
      ({ name, program, command }) =>
        `! command -v ${program} >/dev/null || (\n${command}\n) || { echo '${name} fails.' >&2; exit 1; }`,
    )
    .join('\n');
}

/** The set's changes in their order, each with the attempt that proved it, without those of rules that are open now. */
function sorted({ entries }: ChangeSet, { items, attempts }: Journal['state']): { item: Item; attempt: Attempt }[] {
  return entries
    .filter(({ item }) => (items.get(item.id)?.state ?? 'FIXED') === 'FIXED')
    .flatMap(({ item, changes }) => changes.map((change) => ({ item, ...change })))
    .sort((a, b) => a.order - b.order)
    .flatMap(({ item, attempt: number = 0 }) => {
      const attempt = attempts.get(number);
      return attempt ? { item, attempt } : [];
    });
}

/** `journal` is the one that the set was collected from, with every attempt in its state. */
export function compose(set: ChangeSet, journal: Pick<Journal, 'state' | 'head' | 'blobs'>, site: Site): Composed {
  const { state } = journal;
  const changes = sorted(set, state);
  const attempts = changes.map(({ attempt }) => attempt);
  const subject = attempts.at(-1)?.proof?.survey?.subject;
  if (!subject) throw NOTHING_PROVEN;
  const history = new History(attempts, journal.blobs, site);
  const changed = new Set(set.entries.flatMap((entry) => (entry.changes.length > 0 ? entry.item.id : [])));
  const records = [...state.items.values()];
  const warnings = records
    .filter(({ item, state: now = 'FIXED' }) => now === 'AWAITING_PROOF' || (now !== 'FIXED' && changed.has(item.id)))
    .map(({ item, state: now }) => `${item.name} is left out: it is ${now}, and not FIXED.`);
  const exported: Composed['exported'] = [];
  const rules = changes.map(({ item, attempt }) => {
    try {
      const rule = ruleChangeOf(item, attempt, history, warnings);
      exported.push({ id: attempt.item, origin: attempt.origin, attempt: attempt.attempt, tags: rule.tags });
      return rule;
    } catch (error) {
      if (!(error instanceof NotPortable)) throw error;
      const warning = `${item.name} is left out: ${error.message}.`;
      warnings.push(warning);
      return notice(item, warning);
    }
  });
  const passing = 'This rule has no change of its own. It passes once the others are applied.';
  const sideEffects = records.filter(({ item, state: now }) => now === 'FIXED' && !changed.has(item.id));
  rules.push(...sideEffects.map(({ item }) => notice(item, passing)));

  const possible: Variable[] = [
    ...[...SITE_VALUES, ...commandsIn(rules).map(jobCommand)].map(({ name, meaning, format }) => ({
      name,
      meaning,
      format: format.source,
    })),
    ...set.entries.map(({ item }) => ({
      name: scriptVariable(item),
      meaning: `the text of your own fix for ${plainName(item)}, which holds a secret`,
    })),
  ];
  const { label, facts } = subject;
  const { id, version } = systemOf(subject);
  const about = [
    `${count(exported.length, 'change')} that stigwright proved on ${label}, in the order in which it made them.`,
    `System: ${facts.system}`,
    `Content: ${facts.benchmark}`,
    `Journal: ${state.journal}, up to entry ${state.seq} (${journal.head})`,
    ...warnings.map((warning) => `WARNING: ${warning}`),
  ];
  const hardening: Hardening = {
    title: printable(oneLine(`Harden as ${label} was hardened`)),
    about: about.map((line) => printable(oneLine(line))),
    system: `${id} ${version.split('.')[0]}`,
    packager: facts['package manager'] === 'apt' ? 'apt' : 'dnf',
    rules,
    variables: variablesIn(rules, possible),
    validation: validationFor(attempts),
  };
  return { hardening, exported, warnings };
}
