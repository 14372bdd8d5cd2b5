/** What every command shares: the config, the chosen target and its skill. */
import { dirname, resolve } from 'node:path';
import { type Config, chooseTarget, loadConfig } from '../config.js';
import { builtInSkills, locateSkill, nameOfSkill } from './skills.js';
import { type Target, openTarget } from './target.js';

export interface GlobalOptions {
  config?: string;
  target?: string;
  skill?: string;
}

export interface Host {
  /** Absolute. The file need not exist. */
  configFile(): string;
  /** Reads the file afresh, and refuses one that is missing or wrong. */
  config(): Promise<Config>;
  /** The target and skill that the command line and the config pick, unless `choice` names others. */
  target(choice?: { target?: string; skill?: string }): Promise<Target>;
}

export function createHost(options: () => GlobalOptions): Host {
  const configFile = (): string => resolve(options().config ?? 'stigwright.toml');
  const flaggedSkill = (skill = options().skill): string | undefined => skill && locateSkill(skill, '.');

  const config = (): Promise<Config> =>
    loadConfig(configFile(), async (configured) => {
      const located = [...configured.map((skill) => locateSkill(skill, dirname(configFile()))), flaggedSkill()];
      const names = await Promise.all(located.filter((skill) => skill !== undefined).map(nameOfSkill));
      return [...builtInSkills(), ...names];
    });

  return {
    configFile,
    config,
    async target(choice = {}) {
      const loaded = await config();
      return openTarget(loaded, chooseTarget(loaded, choice.target ?? options().target), flaggedSkill(choice.skill));
    },
  };
}
