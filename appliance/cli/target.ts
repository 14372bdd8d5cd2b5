/** One target with one skill, and where its state lies. */
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, TargetConfig } from '../config.js';
import type { Blobs, Opening, Workspace } from '../skill.js';
import { DEFAULT_SKILL, loadSkill, locateSkill, nameOfSkill } from './skills.js';

export interface Target {
  config: Config;
  name: string;
  settings: TargetConfig;
  /** The skill's name. */
  skill: string;
  /** The skill's own table of the config, not yet checked. */
  table: unknown;
  journalFile: string;
  /** The folder that the skill keeps for this target. */
  folder: string;
  /** The caller closes it. */
  openWorkspace(blobs: Blobs, flags?: Opening['flags']): Promise<Workspace>;
}

/** `skill` is a built-in name or an absolute path, and overrides the config. */
export async function openTarget(config: Config, settings: TargetConfig, skill?: string): Promise<Target> {
  const located = skill ?? locateSkill(settings.skill ?? DEFAULT_SKILL, dirname(config.file));
  const name = await nameOfSkill(located);
  const home = join(config.state, 'targets', settings.name, name);
  const folder = join(home, 'work');
  const table = settings.tables[name] ?? {};
  return {
    config,
    name: settings.name,
    settings,
    skill: name,
    table,
    journalFile: join(home, 'journal.db'),
    folder,
    async openWorkspace(blobs, flags = {}) {
      const { default: loaded } = await loadSkill(located);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return loaded.open({ config: table, configFile: config.file, folder, blobs, flags });
    },
  };
}
