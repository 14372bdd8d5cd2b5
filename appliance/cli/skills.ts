/** Finds and loads skills: those of this package by name, any other by its folder. */
import type { Command } from 'commander';
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Refusal, messageOf } from '../errors.js';
import type { Reporter } from '../evidence/reporter.js';
import type { Offer } from '../gitlab/merge-request.js';
import type { Blobs, Skill } from '../skill.js';
import type { Reach } from '../service/units/drop-ins.js';
import type { Host } from './host.js';

export const DEFAULT_SKILL = 'stig';

const BUILT_IN = fileURLToPath(new URL('../../skills', import.meta.url));

export interface SkillModule {
  default: Skill;
  commands?: (program: Command, host: Host) => void;
  reporter?: Reporter;
  /** The branch to ask GitLab to merge, where the skill's table of the config asks for that. */
  offer?: (table: unknown, configFile: string) => Promise<Offer | undefined>;
  /** What the systemd units must allow, given the skill's table of the config. */
  reach?: (table: unknown, configFile: string) => Promise<Reach>;
  /** Whether `file` is a report of this skill's in which nobody has written anything that `fresh` lacks. */
  isUntouched?: (file: string, fresh: Buffer) => Promise<boolean>;
  /** The further blobs that an `Applied.undo` refers to, which a backup must hold. */
  blobsBehind?: (blobs: Blobs, undo: string) => Promise<string[]>;
}

function entryPoint(folder: string): string | undefined {
  return ['index.js', 'index.mjs'].map((name) => join(folder, name)).find((file) => existsSync(file));
}

export function builtInSkills(): string[] {
  return readdirSync(BUILT_IN).filter((name) => entryPoint(join(BUILT_IN, name)));
}

/** A built-in name as it is, and a folder as an absolute path. */
export function locateSkill(skill: string, base: string): string {
  return builtInSkills().includes(skill) ? skill : resolve(base, skill);
}

export async function loadSkill(located: string): Promise<SkillModule> {
  const entry = entryPoint(resolve(BUILT_IN, located));
  if (!entry) {
    throw new Refusal(
      `There is no skill at ${located}.`,
      `Name ${builtInSkills().join(', ')} or a folder that holds an index.js.`,
    );
  }
  const cure = 'docs/skills.md shows what a skill exports.';
  const loaded = (await import(pathToFileURL(entry).href).catch((error: unknown) => {
    throw new Refusal(`Cannot load the skill ${entry}: ${messageOf(error)}`, cure);
  })) as { default?: Partial<Skill> };
  const { name, api, open } = loaded.default ?? {};
  if (typeof open !== 'function' || !/^[a-z][a-z\d_-]*$/.test(name ?? '')) {
    throw new Refusal(`The default export of ${entry} needs a lower-case name and an open function.`, cure);
  }
  if (api !== 1) throw new Refusal(`${entry} is written for api ${String(api)}, and this release has api 1.`, cure);
  return loaded as SkillModule;
}

/** The benchmark imports the product and never the reverse, so its command is found by path, as a skill's are. */
export function loadBench(): Promise<Pick<SkillModule, 'commands'>> {
  return import(new URL('../../bench/command.js', import.meta.url).href) as Promise<Pick<SkillModule, 'commands'>>;
}

export async function nameOfSkill(located: string): Promise<string> {
  return builtInSkills().includes(located) ? located : (await loadSkill(located)).default.name;
}
