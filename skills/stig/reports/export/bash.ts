/** Writes a change set as one script, for hosts that have neither Ansible nor Python. */
import { quote } from '../../host/ssh/connection.js';
import { script } from '../../host/ssh/scripts.js';
import { STEP_SCRIPTS } from '../../fix/steps/scripts.js';
import {
  COMES_BACK,
  REBOOT_DUE,
  STAMPS,
  followUpsOf,
  partsOf,
  swapsIn,
  tagsNeeding,
  variablesIn,
} from './hardening.js';
import type { Hardening, PlacedStep, RuleChange, Variable } from './hardening.js';
import { placeOf } from './lines.js';

const nameOf = ({ name }: Pick<Variable, 'name'>): string => `STIGWRIGHT_${name.toUpperCase()}`;
const word = (text = ''): string => (/^[\w./:@+-]+$/.test(text) ? text : quote(text));
const call = (name: string, ...args: (string | undefined)[]): string =>
  [name, ...args.map((arg) => word(arg))].join(' ');
/** Only the first line of each: the others are inside quotes. */
const indent = (commands: string[]): string[] => commands.map((command) => `  ${command}`);

function filled(text: string, { variables }: Hardening): string {
  return partsOf(text, variables)
    .map((part, at) => (at % 2 ? `"$${nameOf({ name: part })}"` : quote(part)))
    .join('');
}

/** library.sh has a function of each step's name. */
function commandsOf(step: PlacedStep, hardening: Hardening): string[] {
  switch (step.step) {
    case 'set_line':
      return [call(`${call(step.step, step.path, step.mode)} ${filled(step.line, hardening)}`, ...placeOf(step))];
    case 'remove_line':
      return [call(step.step, step.path, step.match)];
    case 'write_file': {
      const { path, content, mode, swap } = step;
      return [call(`${call(step.step, path)} ${filled(content, hardening)}`, mode, ...(swap ? [swap.over] : []))];
    }
    case 'permissions':
      return [call(step.step, step.mode, step.owner, step.group, ...step.paths)];
    case 'package':
    case 'service':
      return [call(step.step, step.name, step.state)];
    case 'shell': {
      const { script: text, name, accepted, interpreter, settleFirst } = step;
      const run = call(`shell ${filled(text, hardening)}`, `${STAMPS}/${name}`, String(accepted), ...interpreter);
      return settleFirst ? ['settle', run] : [run];
    }
  }
}

function ruleText(rule: RuleChange, hardening: Hardening, numbered: string[]): string[] {
  const { title, tags, steps, followUps, activations, once, notice } = rule;
  const commands = [
    ...(notice ? [call('say', notice)] : []),
    ...swapsIn(rule).map(({ path, known }) => call('expect_file', path, ...known)),
    ...steps.flatMap((step) => commandsOf(step, hardening)),
    ...(followUps.length > 0 ? ['settle'] : []),
  ];
  const values = variablesIn(steps, hardening.variables).map((one) => `-"$(printf %s "$${nameOf(one)}" | digest)"`);
  const stamp = `${STAMPS}/${once}${values.join('')}`;
  const body = once ? [`if [[ ! -e ${stamp} ]]; then`, ...indent([...commands, `stamp ${stamp}`]), 'fi'] : commands;
  const numbers = [...followUps, ...activations].map(({ name }) => String(numbered.indexOf(name)));
  return [`if ${call('selected', ...tags)}; then`, ...indent([call('begin', title, ...numbers), ...body]), 'fi'];
}

function requirement(variable: Variable, hardening: Hardening): string {
  const check = call('require', nameOf(variable), variable.meaning, variable.format);
  return `if ${call('selected', ...tagsNeeding(variable, hardening))}; then ${check}; fi`;
}

export function bashScript(hardening: Hardening): string {
  const followUps = followUpsOf(hardening);
  const numbered = followUps.map(({ name }) => name);
  const helpers = [
    ...(['write', 'permissions', 'package', 'service'] as const).map((name) => [name, STEP_SCRIPTS[name]]),
    ...['once', 'identify', 'installed'].map((name) => [name, script(import.meta.url, `${name}.sh`)]),
  ];
  const head = [
    ...hardening.about,
    'Use, as root: bash THIS_FILE [--reboot] [--any-system] [STIG_ID]...',
    ...hardening.variables.map((variable) => `Set ${nameOf(variable)} to ${variable.meaning}.`),
  ];
  const main = [
    'start "$@"',
    ...hardening.variables.map((variable) => requirement(variable, hardening)),
    'trap on_failure EXIT',
    ...hardening.rules.flatMap((rule) => ruleText(rule, hardening, numbered)),
    'finish',
  ];
  const defined = (name: string, body: string[]): string => [`${name}() {`, ...indent(body), '}'].join('\n');
  return [
    ['#!/bin/bash', ...head.map((line) => `# ${line}`)].join('\n'),
    script(import.meta.url, 'library.sh'),
    ...helpers.map(([name, text]) => `helpers[${name}]=${word(text)}`),
    `system=${word(hardening.system)} stamps=${STAMPS} reboot_due=${REBOOT_DUE}`,
    `all_tags=(${[...new Set(hardening.rules.flatMap(({ tags }) => tags))].join(' ')})`,
    ...followUps.map((one, at) =>
      defined(`follow_up_${at}`, [call('bash', '-c', one.script, 'stigwright', ...one.args)]),
    ),
    defined('validate', [call('bash', '-c', hardening.validation)]),
    defined('comes_back', [call('bash', '-c', COMES_BACK)]),
    defined('main', main),
    '# Last, so that a copy that was cut short does nothing.\nmain "$@" </dev/null\n',
  ].join('\n\n');
}
