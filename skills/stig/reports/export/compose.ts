/** Makes the change set from a journal. It needs neither the target nor the content. */
import {
  type Attempt,
  type ItemRecord,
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
import {
  type Action,
  type ChangeSet,
  type RuleChange,
  type FollowUp,
  type Variable,
  variablesIn,
} from './change-set.js';
import { History } from './history.js';
import { provenChanges } from './proven.js';
import { NotPortable, Translation } from './steps.js';

export interface Composed {
  changeSet: ChangeSet;
  exported: { id: string; origin: string; attempt: number; tags: string[] }[];
  warnings: string[];
}

const plainName = ({ item }: ItemRecord): string => item.name.replace(/\W/g, '_');
const scriptVariable = (record: ItemRecord): string => `fix_${plainName(record).toLowerCase()}`;

function heading({ item }: ItemRecord): Pick<RuleChange, 'title' | 'tags'> {
  const { 'STIG ID': stigIds = [], 'Vuln ID': vulnIds = [] } = item.facts;
  const tags = [...new Set([...stigIds, ...vulnIds, item.name])].filter((tag) => /^\w[\w.-]*$/.test(tag));
  return { title: printable(oneLine(`${stigIds.join(' ')} ${item.title}`)), tags };
}

/** A rule with nothing to apply keeps its tags, so that asking for it by one is never met with silence. */
function notice(record: ItemRecord, text: string): RuleChange {
  return { ...heading(record), actions: [{ do: 'say', text }], followUps: [] };
}

/** The content's scripts take each XCCDF value in a line of its own, whatever the config says by now. */
function withoutSiteValues(text: string): string {
  return text.replace(/^([ \t]*(\w+)=')[^'\n]*'$/gm, (line, start: string, id: string) => {
    const known = SITE_VALUES.find(({ values }) => values?.test(id));
    return known ? `${start}${placeholder(known.name)}'` : line;
  });
}

function activations({ applied }: Attempt): FollowUp[] {
  return triggered('activate', applied?.resources ?? []).map(({ name, script }) => ({
    name: `Load the ${name} configuration`,
    action: { do: 'run', script, args: [] },
  }));
}

function ruleChangeOf(record: ItemRecord, attempt: Attempt, history: History, warnings: string[]): RuleChange {
  const body = changeBody.parse(attempt.change.body);
  const { applied } = attempt;
  const code = applied ? exitCodeOf(applied) : 0;
  const name = plainName(record) + (attempt.repairs ? `-repair-${attempt.attempt}` : '');
  const rule = { ...heading(record), followUps: activations(attempt) };
  rule.title += ` (${attempt.origin}${attempt.repairs ? ', after a later change undid it' : ''})`;

  if (body.kind === 'steps') {
    if (code) warnings.push(`${record.item.name} passed although its plan ended in an error, and may end so again.`);
    const steps = applied && code ? body.steps.slice(0, stepsBegunOf(applied, body.steps)) : body.steps;
    const { actions, followUps, once } = new Translation(steps, { name, attempt, history, code });
    const stamp = once ? `${name}-${attempt.digest}` : undefined;
    return { ...rule, actions, followUps: [...followUps, ...rule.followUps], once: stamp };
  }
  const mask =
    attempt.origin === 'upstream' ? withoutSiteValues : (text: string): string => maskSite(text, history.site);
  const text = body.kind === 'file' ? placeholder(scriptVariable(record)) : mask(body.script);
  const interpreter = /^#!(.+)/.exec(attempt.change.text)?.[1]?.trim().split(/\s+/) ?? ['bash'];
  const action: Action = { do: 'script', name, script: text, interpreter, accepted: code };
  return { ...rule, actions: [action] };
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

/** The `state` must be the whole one, with every attempt. */
export function compose(journal: Pick<Journal, 'state' | 'head' | 'entries' | 'blobs'>, site: Site): Composed {
  const { state } = journal;
  const { changes, sideEffects, unproven } = provenChanges(state, journal.entries());
  const attempts = changes.map(({ attempt }) => attempt);
  const subject = attempts.at(-1)?.proof?.survey?.subject;
  if (!subject) {
    throw new Refusal(
      'No change on this target is proven, so there is nothing to export.',
      '`stigwright run` makes changes and proves them, and `status` shows which rules are FIXED.',
    );
  }
  const history = new History(attempts, journal.blobs, site);
  const warnings = unproven.map(({ item, state: now }) => `${item.name} is left out: it is ${now}, and not FIXED.`);
  const exported: Composed['exported'] = [];
  const rules = changes.map(({ record, attempt }) => {
    try {
      const rule = ruleChangeOf(record, attempt, history, warnings);
      exported.push({ id: attempt.item, origin: attempt.origin, attempt: attempt.attempt, tags: rule.tags });
      return rule;
    } catch (error) {
      if (!(error instanceof NotPortable)) throw error;
      const warning = `${record.item.name} is left out: ${error.message}.`;
      warnings.push(warning);
      return notice(record, warning);
    }
  });
  const passing = 'This rule has no change of its own. It passes once the others are applied.';
  rules.push(...sideEffects.map((record) => notice(record, passing)));

  const possible: Variable[] = [
    ...[...SITE_VALUES, ...commandsIn(rules).map(jobCommand)].map(({ name, meaning, format }) => ({
      name,
      meaning,
      format: format.source,
    })),
    ...[...new Set(changes.map(({ record }) => record))].map((record) => ({
      name: scriptVariable(record),
      meaning: `the text of your own fix for ${plainName(record)}, which holds a secret`,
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
  const changeSet: ChangeSet = {
    title: printable(oneLine(`Harden as ${label} was hardened`)),
    about: about.map((line) => printable(oneLine(line))),
    system: `${id} ${version.split('.')[0]}`,
    packager: facts['package manager'] === 'apt' ? 'apt' : 'dnf',
    rules,
    variables: variablesIn(rules, possible),
    validation: validationFor(attempts),
  };
  return { changeSet, exported, warnings };
}
