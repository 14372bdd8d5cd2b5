/** Writes a change set as a playbook that needs only ansible.builtin. */
import { sha256 } from '../../../../appliance/sdk.js';
import { script } from '../../host/ssh/scripts.js';
import type { StepOf } from '../../subsystems/steps.js';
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
import type { Hardening, PlacedStep, RuleChange, Swap, Variable } from './hardening.js';
import { Jinja, yamlOf } from './yaml.js';

const ONCE = script(import.meta.url, 'once.sh');
const IDENTIFY = script(import.meta.url, 'identify.sh');
const HAS_PYTHON = 'command -v python3 || command -v /usr/libexec/platform-python || echo no-python';
const NOTE_REBOOT = 'Note that a reboot is due';

type Task = Record<string, unknown>;

const nameOf = ({ name }: Pick<Variable, 'name'>): string => `stigwright_${name}`;
/** Ansible finds a handler by its name, and its linter wants every name short, capitalised and free of templates. */
const label = (name: string): string =>
  name
    .replace(/[{}]/g, '_')
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/^(.{125}).{4,}$/su, '$1...');
const octal = (mode: string | undefined): string | undefined =>
  mode && /^\d/.test(mode) ? mode.padStart(4, '0') : mode;

function task(name: string, module: string, args: unknown, more: Task = {}): Task {
  return { name, [`ansible.builtin.${module}`]: args, ...more };
}

/** The literal parts of a text with variables stand in the task's own `vars`, where they are never templated. */
function filled(text: string, { variables }: Hardening): { value: string | Jinja; more: Task } {
  const parts = partsOf(text, variables);
  if (parts.length === 1) return { value: text, more: {} };
  const terms = parts.map((name, at) => (at % 2 ? nameOf({ name }) : `stigwright_text[${at / 2}]`));
  const vars = { stigwright_text: parts.filter((_, at) => at % 2 === 0) };
  return { value: new Jinja(`{{ ${terms.join(' ~ ')} }}`), more: { vars, no_log: true } };
}

const registerFor = (path: string): string => `stigwright_found_${sha256(path).slice(0, 8)}`;
const digestAt = (path: string): string => `(${registerFor(path)}.stat.checksum | default(''))`;
const settle = (): Task => task('Bring it into effect', 'meta', 'flush_handlers');

function demand(name: string, that: string[], fail_msg: string, more: Task = {}): Task {
  return task(name, 'assert', { that, fail_msg, quiet: true }, more);
}

function expectFile({ path, known }: Swap & { path: string }): Task[] {
  const args = { path, follow: true, checksum_algorithm: 'sha256' };
  const isKnown = `${digestAt(path)} in ${JSON.stringify(known).replaceAll(',', ', ')}`;
  return [
    task(`Look at ${path}`, 'stat', args, { register: registerFor(path) }),
    demand(`Stop unless ${path} is as expected`, [isKnown], `${path} is not the file that this change was proven on.`),
  ];
}

/** `copy` makes no folder, and `lineinfile` makes one by the account's umask. */
function foldersFor(step: PlacedStep): Task[] {
  return (('folders' in step && step.folders) || []).map(({ path, mode }) =>
    task(`Make ${path}`, 'file', { path, state: 'directory', mode: octal(mode) }),
  );
}

function permissions({ paths, mode, owner, group }: StepOf<'permissions'>): Task {
  const args = { path: new Jinja('{{ item }}'), mode: octal(mode), owner, group };
  return task('Set modes and owners', 'file', args, {
    loop: paths,
    register: 'stigwright_file',
    failed_when: "stigwright_file is failed and stigwright_file.state | default('') != 'absent'",
  });
}

function shell(step: PlacedStep & { step: 'shell' }, hardening: Hardening): Task {
  const { value: stdin, more } = filled(step.script, hardening);
  const stamp = `${STAMPS}/${step.name}`;
  const start = ['bash', '-c', new Jinja('{{ stigwright_once }}'), 'once'];
  const argv = [...start, stamp, String(step.accepted), ...step.interpreter];
  // The stamp that once.sh leaves. By it, check mode tells the scripts that would run.
  const creates =
    stdin instanceof Jinja
      ? new Jinja(`${stamp}-${stdin.source.replace(/^\{\{ (.*) \}\}$/, "{{ ($1) | hash('sha256') }}")}`)
      : `${stamp}-${sha256(stdin)}`;
  const changed_when = "stigwright_script is changed and (ansible_check_mode or stigwright_script.stdout == 'applied')";
  const args = { argv, stdin, stdin_add_newline: false, creates };
  const result = { register: 'stigwright_script', changed_when };
  return task(`Run the script for ${step.name}, once`, 'command', args, { ...result, ...more });
}

const UNIT_STATES = {
  enabled: [{ masked: false, enabled: true, state: 'started' }],
  disabled: [{ enabled: false, state: 'stopped' }],
  // A unit that the host lacks can be masked, and only then be stopped.
  masked: [{ masked: true }, { state: 'stopped' }],
};

function tasksOf(step: PlacedStep, hardening: Hardening): Task[] {
  switch (step.step) {
    case 'set_line': {
      const { path, match: regexp, before: insertbefore, after: insertafter, first: firstmatch } = step;
      const { value: line, more } = filled(step.line, hardening);
      const args = {
        path,
        line,
        regexp,
        insertbefore,
        insertafter,
        firstmatch,
        create: true,
        // For a file that the proven host had, and this one lacks. It must not be left to the account's umask alone.
        mode: octal(step.mode) ?? 'o-w',
      };
      return [task(`Set a line in ${path}`, 'lineinfile', args, more)];
    }
    case 'remove_line': {
      const { path, match: regexp } = step;
      return [task(`Remove a line from ${path}`, 'lineinfile', { path, regexp, state: 'absent' })];
    }
    case 'write_file': {
      const { value: content, more } = filled(step.content, hardening);
      const when = step.swap && `${digestAt(step.path)} == '${step.swap.over}'`;
      const args = { dest: step.path, content, mode: octal(step.mode), follow: true };
      return [task(`Write ${step.path}`, 'copy', args, { when, ...more })];
    }
    case 'permissions':
      return [permissions(step)];
    case 'package': {
      const { name, state } = step;
      const purge = hardening.packager === 'apt' && state === 'removed' ? true : undefined;
      const args = { name, state: state === 'installed' ? 'present' : 'absent', purge, lock_timeout: 120 };
      return [task(`Package ${name}: ${state}`, hardening.packager, args)];
    }
    case 'service': {
      const { name, state } = step;
      return UNIT_STATES[state].map((args) => task(`Service ${name}: ${state}`, 'systemd', { name, ...args }));
    }
    case 'shell':
      return [...(step.settleFirst ? [settle()] : []), shell(step, hardening)];
  }
}

function onlyOnce(stamp: string, variables: Variable[], tasks: Task[]): Task[] {
  const values = variables.map((variable) => `-{{ ${nameOf(variable)} | hash('sha256') }}`);
  const path = new Jinja(`{{ stigwright_stamp_path }}${values.join('')}`);
  const vars = { stigwright_stamp_path: `${STAMPS}/${stamp}` };
  const mark = [
    task('Make the folder of stamps', 'file', { path: STAMPS, state: 'directory', mode: '0700' }),
    task('Stamp it as applied', 'file', { path, state: 'touch', mode: '0644' }),
  ];
  return [
    task('Look for its stamp', 'stat', { path }, { register: 'stigwright_stamp', vars }),
    { name: 'Unless it is stamped', when: 'not stigwright_stamp.stat.exists', vars, block: [...tasks, ...mark] },
  ];
}

function blockOf(rule: RuleChange, hardening: Hardening): Task {
  const { title, tags, steps, followUps, activations, once, notice } = rule;
  const tasks = [
    ...(notice ? [task('Nothing to apply', 'debug', { msg: notice })] : []),
    ...swapsIn(rule).flatMap(expectFile),
    ...steps.flatMap((step) => [...foldersFor(step), ...tasksOf(step, hardening)]),
    ...(followUps.length > 0 ? [settle()] : []),
  ];
  // Ansible prints the names of tasks, and not of their blocks.
  for (const one of tasks) one.name = label(`Rule ${tags[0] ?? ''}: ${String(one.name)}`);
  return {
    name: label(title),
    tags,
    // A check has not made the package, service or file that a later step may need.
    ignore_errors: new Jinja('{{ ansible_check_mode }}'),
    notify: [NOTE_REBOOT, ...[...followUps, ...activations].map(({ name }) => label(name))],
    block: once ? onlyOnce(once, variablesIn(steps, hardening.variables), tasks) : tasks,
  };
}

function checksBefore(hardening: Hardening): Task[] {
  const always = { tags: ['always'] };
  const looking = { register: 'stigwright_host', changed_when: false, check_mode: false, ...always };
  const sameSystem =
    'stigwright_system in stigwright_host.stdout_lines or stigwright_any_system | default(false) | bool';
  return [
    task('Look at the host, without Python', 'raw', `${IDENTIFY}${HAS_PYTHON}`, looking),
    demand(
      'The host has Python',
      ["'no-python' not in stigwright_host.stdout_lines"],
      'Ansible needs Python on the host. Install python3, or use `stigwright export --format bash`, which needs none.',
      always,
    ),
    demand(
      'The host has the system that these changes were proven on',
      [sameSystem],
      `These changes were proven on ${hardening.system}. Set stigwright_any_system=true to apply them here all the same.`,
      always,
    ),
    ...hardening.variables.map((variable) => {
      const name = nameOf(variable);
      const tags = tagsNeeding(variable, hardening);
      const that = [`${name} is defined`, `${name} is match(stigwright_format)`];
      const vars = { stigwright_format: variable.format?.replace(/\$$/, '\\Z') ?? '\\s*\\S' };
      return demand(`The variable ${name} is set`, that, `Set ${name} to ${variable.meaning}.`, { tags, vars });
    }),
  ];
}

function ending({ validation }: Hardening): Task[] {
  const wanted = 'stigwright_reboot | default(false) | bool';
  const argv = ['bash', '-c', validation];
  const checks = validation ? [task('Validate what was changed', 'command', { argv }, { changed_when: false })] : [];
  const msg =
    'Some settings take effect only at a reboot. Reboot this host, or apply again with stigwright_reboot=true.';
  return [
    task('See whether a reboot is due', 'stat', { path: REBOOT_DUE }, { register: 'stigwright_due', tags: ['always'] }),
    {
      name: 'Where something was changed',
      when: 'stigwright_due.stat.exists',
      tags: ['always'],
      block: [
        ...checks,
        task(
          'See that it would come back',
          'command',
          { argv: ['bash', '-c', COMES_BACK] },
          { when: wanted, changed_when: false },
        ),
        task('Reboot', 'reboot', { reboot_timeout: 1800 }, { when: wanted }),
        task('A reboot is due', 'debug', { msg }, { when: `not (${wanted})` }),
      ],
    },
  ];
}

export function playbook(hardening: Hardening): string {
  const play = {
    name: label(hardening.title),
    hosts: 'all',
    become: true,
    gather_facts: false,
    // What was changed before a failure would otherwise never be brought into effect.
    force_handlers: true,
    vars: { stigwright_system: hardening.system, stigwright_once: ONCE },
    pre_tasks: checksBefore(hardening),
    tasks: hardening.rules.map((rule) => blockOf(rule, hardening)),
    post_tasks: ending(hardening),
    handlers: [
      task(NOTE_REBOOT, 'file', { path: REBOOT_DUE, state: 'touch', mode: '0644' }),
      ...followUpsOf(hardening).map(({ name, script: text, args }) =>
        task(label(name), 'command', { argv: ['bash', '-c', text, 'stigwright', ...args] }),
      ),
    ],
  };
  const variables = hardening.variables.map((variable) => `Set ${nameOf(variable)} to ${variable.meaning}.`);
  const usage = 'Use: ansible-playbook -i INVENTORY THIS_FILE [--tags STIG_ID,...] [-e stigwright_reboot=true]';
  return yamlOf(play, [...hardening.about, usage, ...variables]);
}
