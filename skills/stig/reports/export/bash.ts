/** Writes a change set as one script, for hosts that have neither Ansible nor Python. */
import { quote } from '../../host/ssh/connection.js';
import { script } from '../../host/ssh/scripts.js';
import { STEP_SCRIPTS } from '../../fix/steps/scripts.js';
import {
  type Action,
  type ChangeSet,
  type RuleChange,
  type Variable,
  REBOOT_DUE,
  STAMPS,
  followUpsOf,
  partsOf,
  variablesIn,
} from './change-set.js';

const nameOf = ({ name }: Pick<Variable, 'name'>): string => `STIGWRIGHT_${name.toUpperCase()}`;
const word = (text = ''): string => (/^[\w./:@+-]+$/.test(text) ? text : quote(text));
const call = (name: string, ...args: (string | undefined)[]): string =>
  [name, ...args.map((arg) => word(arg))].join(' ');
/** Only the first line of each: the others are inside quotes. */
const indent = (commands: string[]): string[] => commands.map((command) => `  ${command}`);

function filled(text: string, { variables }: ChangeSet): string {
  return partsOf(text, variables)
    .map((part, at) => (at % 2 ? `"$${nameOf({ name: part })}"` : quote(part)))
    .join('');
}

function command(action: Action, changeSet: ChangeSet): string {
  switch (action.do) {
    case 'line': {
      const { path, line, match, before, after, first, mode } = action;
      return call(`${call('line', path, mode)} ${filled(line, changeSet)}`, match, before, after, first ? 'first' : '');
    }
    case 'no_line':
      return call('no_line', action.path, action.match);
    case 'file': {
      const { path, content, mode, over } = action;
      return call(
        `${call('whole_file', path)} ${filled(content, changeSet)}`,
        mode,
        ...(over === undefined ? [] : [over]),
      );
    }
    case 'expect':
      return call('expect_file', action.path, ...action.digests);
    case 'folder':
      return call('folder', action.path, action.mode);
    case 'permissions':
      return call('permissions', action.mode, action.owner, action.group, ...action.paths);
    case 'package':
      return call('package', action.name, action.state);
    case 'service':
      return call('unit', action.name, action.state);
    case 'script': {
      const { script: text, name, accepted, interpreter } = action;
      return call(`once ${filled(text, changeSet)}`, `${STAMPS}/${name}`, String(accepted), ...interpreter);
    }
    case 'run':
      return call('bash', '-c', action.script, 'stigwright', ...action.args);
    case 'settle':
      return 'settle';
    case 'say':
      return `printf '%s: %s\\n' "$title" ${word(action.text)}`;
  }
}

function ruleText(
  { title, tags, actions, followUps, once }: RuleChange,
  changeSet: ChangeSet,
  numbered: string[],
): string[] {
  const commands = actions.map((action) => command(action, changeSet));
  const values = variablesIn(actions, changeSet.variables).map((one) => `-"$(printf %s "$${nameOf(one)}" | digest)"`);
  const stamp = `${STAMPS}/${once}${values.join('')}`;
  const body = once ? [`if [[ ! -e ${stamp} ]]; then`, ...indent([...commands, `stamp ${stamp}`]), 'fi'] : commands;
  const numbers = followUps.map(({ name }) => String(numbered.indexOf(name)));
  return [`if ${call('selected', ...tags)}; then`, ...indent([call('begin', title, ...numbers), ...body]), 'fi'];
}

function requirement(variable: Variable, { rules }: ChangeSet): string {
  const tags = rules.flatMap((one) => (variablesIn(one, [variable]).length > 0 ? one.tags : []));
  const check = call('require', nameOf(variable), variable.meaning, variable.format);
  return `if ${call('selected', ...tags)}; then ${check}; fi`;
}

export function bashScript(changeSet: ChangeSet): string {
  const followUps = followUpsOf(changeSet);
  const numbered = followUps.map(({ name }) => name);
  const helpers = [
    ...(['write', 'permissions', 'package', 'service'] as const).map((name) => [name, STEP_SCRIPTS[name]]),
    ...['once', 'identify', 'installed'].map((name) => [name, script(import.meta.url, `${name}.sh`)]),
  ];
  const head = [
    ...changeSet.about,
    'Use, as root: bash THIS_FILE [--reboot] [--any-system] [STIG_ID]...',
    ...changeSet.variables.map((variable) => `Set ${nameOf(variable)} to ${variable.meaning}.`),
  ];
  const main = [
    'start "$@"',
    ...changeSet.variables.map((variable) => requirement(variable, changeSet)),
    'trap on_failure EXIT',
    ...changeSet.rules.flatMap((rule) => ruleText(rule, changeSet, numbered)),
    'finish',
  ];
  const defined = (name: string, body: string[]): string => [`${name}() {`, ...indent(body), '}'].join('\n');
  return [
    ['#!/bin/bash', ...head.map((line) => `# ${line}`)].join('\n'),
    script(import.meta.url, 'library.sh'),
    ...helpers.map(([name, text]) => `helpers[${name}]=${word(text)}`),
    `system=${word(changeSet.system)} stamps=${STAMPS} reboot_due=${REBOOT_DUE}`,
    `all_tags=(${[...new Set(changeSet.rules.flatMap(({ tags }) => tags))].join(' ')})`,
    ...followUps.map(({ action }, number) => defined(`follow_up_${number}`, [command(action, changeSet)])),
    defined('validate', [call('bash', '-c', changeSet.validation)]),
    defined('main', main),
    '# Last, so that a copy that was cut short does nothing.\nmain "$@" </dev/null\n',
  ].join('\n\n');
}
