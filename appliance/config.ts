/** Reads stigwright.toml. The harness checks its own keys here; each skill checks its own table. */
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { TomlError, parse } from 'smol-toml';
import { z } from 'zod';
import { Refusal, messageOf } from './errors.js';
import { reportConfig } from './evidence/config.js';
import { gitlabConfig } from './gitlab/config.js';
import { limitsSchema } from './limits.js';
import { rebootConfig } from './loop/reboots.js';
import { modelConfig } from './model/config.js';
import { groupBy } from './support/group.js';
import { commandConfig } from './support/process.js';
import { scheduleConfig } from './support/schedule.js';
import { type Table, badSettings, isTable, parseConfig, unknownKey } from './settings.js';
import { decodeText } from './support/text.js';
import { serviceConfig } from './web/config.js';

const alertsConfig = z.strictObject({
  syslog: z.boolean().default(true),
  command: commandConfig.optional(),
  command_seconds: z.number().positive().max(3600).default(60),
  stale_seconds: z.number().positive().default(300),
  late_seconds: z.number().nonnegative().default(900),
});

/** What a `[targets.NAME]` table may set for itself. */
const targetConfig = z.strictObject({
  skill: z.string().min(1).optional(),
  approval: z.enum(['none', 'model', 'all']).default('none'),
  limits: limitsSchema.prefault({}),
  reboot: rebootConfig.prefault({}),
  schedule: scheduleConfig.optional(),
});

const sharedConfig = z.strictObject({
  version: z.literal(1, 'this release reads only version 1').default(1),
  state: z.string().min(1).default('state'),
  answers: z.string().min(1).optional(),
  model: modelConfig.prefault({}),
  alerts: alertsConfig.prefault({}),
  gitlab: gitlabConfig.optional(),
  report: reportConfig.prefault({}),
  service: serviceConfig.prefault({}),
  targets: z.record(z.string(), z.record(z.string(), z.unknown())).default({}),
});

export type Alerts = z.output<typeof alertsConfig>;

export interface TargetConfig extends z.output<typeof targetConfig> {
  name: string;
  /** Each skill's own table, by the skill's name, not yet checked. */
  tables: Table;
}

export interface Config extends Omit<z.output<typeof sharedConfig>, 'targets'> {
  /** Absolute, as are `state` and `answers`. */
  file: string;
  answers: string;
  /** At least one. */
  targets: TargetConfig[];
}

/** The parser rolls 31 June over into July, but refuses a 99th. In a string or a comment it minds neither. */
function refuseImpossibleDays(text: string): void {
  parse(
    text.replace(/\b(\d{4}-\d\d-)\d\d(?!\d)/g, (day, month: string) =>
      z.iso.date().safeParse(day).success ? day : `${month}99`,
    ),
  );
}

function readToml(file: string): Table {
  try {
    const text = decodeText(readFileSync(file));
    refuseImpossibleDays(text);
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) {
      // The rest of the message quotes the file, which may hold a password.
      const [problem = ''] = error.message.split('\n');
      throw new Refusal(
        `${file}, line ${error.line}, column ${error.column}: ${problem}`,
        problem.includes('invalid date')
          ? 'Give a day that the calendar has, such as 2027-06-30.'
          : 'Correct that line. Text goes in straight quotes, and text with backslashes in single quotes.',
      );
    }
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') {
      throw new Refusal(
        `There is no config at ${file}.`,
        'Name one with --config FILE, or write one. docs/configuration.md describes the settings.',
      );
    }
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new Refusal(`${file} is neither UTF-8 nor UTF-16 text.`, 'Save it as UTF-8.');
    }
    throw new Refusal(`Cannot read the config ${file}: ${messageOf(error)}`, 'Name a file that you may read.');
  }
}

/** Tables merge key by key; any other value, a list too, is replaced. */
function merge(base: Table, over: Table): Table {
  const merged = Object.entries(over).map(([key, value]) => {
    const under = base[key];
    return [key, isTable(under) && isTable(value) ? merge(under, value) : value] as const;
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function pick(table: Table, keys: string[]): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keys.includes(key)));
}

function refuseStrayKeys(table: Table, known: string[], file: string, prefix: string): void {
  const stray = Object.keys(table).filter((key) => !known.includes(key));
  const complaints = stray.map((key) => unknownKey(prefix + key, key, known));
  if (complaints.length > 0) throw badSettings(file, complaints);
}

/** Names the skills that may have a table, given every `skill` value in the config. */
export type SkillNames = (configured: string[]) => Promise<string[]>;

export async function loadConfig(path: string, skillNames: SkillNames): Promise<Config> {
  const file = resolve(path);
  const top = readToml(file);
  const sharedKeys = Object.keys(sharedConfig.shape);
  const targetKeys = Object.keys(targetConfig.shape);
  const { targets, ...shared } = parseConfig(sharedConfig, pick(top, sharedKeys), file, '');
  const configured = [top, ...Object.values(targets)].map((table) => table.skill);
  const skills = await skillNames(configured.filter((skill) => typeof skill === 'string'));
  refuseStrayKeys(top, [...sharedKeys, ...targetKeys, ...skills], file, '');
  const common = { name: 'default', ...parseConfig(targetConfig, pick(top, targetKeys), file, '') };

  const named = Object.entries(targets).map(([name, own]) => {
    if (!/^[a-z\d][\w.-]*$/i.test(name)) {
      throw badSettings(file, [`targets.${name}: a target's name is made of letters, digits, ".", "-" and "_"`]);
    }
    refuseStrayKeys(own, [...targetKeys, ...skills], file, `targets.${name}.`);
    const merged = merge(top, own);
    const settings = parseConfig(targetConfig, pick(merged, targetKeys), file, `targets.${name}`);
    return { name, ...settings, tables: pick(merged, skills) };
  });
  // The answers file names a target in any case.
  const twins = [...groupBy(Object.keys(targets), (name) => name.toLowerCase()).values()].find(
    ({ length }) => length > 1,
  );
  if (twins) throw badSettings(file, [`targets.${twins.join(' and targets.')} differ only in case. Rename one.`]);
  return {
    ...shared,
    file,
    state: resolve(dirname(file), shared.state),
    answers: resolve(dirname(file), shared.answers ?? join(shared.state, 'answers.yaml')),
    targets: named.length > 0 ? named : [{ ...common, tables: pick(top, skills) }],
  };
}

export function chooseTarget(config: Config, name: string | undefined): TargetConfig {
  const { targets } = config;
  const [only] = targets;
  if (name === undefined && only && targets.length === 1) return only;
  const chosen = targets.find((target) => target.name === name);
  if (chosen) return chosen;
  throw new Refusal(
    name === undefined ? `${config.file} has several targets.` : `${config.file} has no target "${name}".`,
    `Pick one with --target: ${targets.map((target) => target.name).join(', ')}.`,
  );
}
