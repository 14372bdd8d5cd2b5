/** What every command shares: the config, the chosen target and its skill. */
import { dirname, resolve } from 'node:path';
import { type Config, chooseTarget, loadConfig } from '../config.js';
import { Refusal } from '../errors.js';
import { refuseHalfRestored } from '../upkeep/swap.js';
import { builtInSkills, locateSkill, nameOfSkill } from './skills.js';
import { type Target, openTarget, rehearsalsOf } from './target.js';

export interface GlobalOptions {
  config?: string;
  target?: string;
  skill?: string;
  rehearsal?: boolean;
}

export interface Host {
  /** Absolute. The file need not exist. */
  configFile(): string;
  /** Reads the file afresh, and refuses one that is missing or wrong, or whose state a `restore` has left half done. */
  config(allow?: 'half restored'): Promise<Config>;
  /** The target and skill that the command line and the config pick, unless `choice` names others. */
  target(choice?: { target?: string; skill?: string }): Promise<Target>;
}

export function createHost(options: () => GlobalOptions): Host {
  const configFile = (): string => resolve(options().config ?? 'stigwright.toml');
  const flaggedSkill = (skill = options().skill): string | undefined => skill && locateSkill(skill, '.');

  const load = (): Promise<Config> =>
    loadConfig(configFile(), async (configured) => {
      const located = [...configured.map((skill) => locateSkill(skill, dirname(configFile()))), flaggedSkill()];
      const names = await Promise.all(located.filter((skill) => skill !== undefined).map(nameOfSkill));
      return [...builtInSkills(), ...names];
    });

  const config: Host['config'] = async (allow) => {
    const loaded = await load();
    if (!allow) refuseHalfRestored(loaded.state);
    return loaded;
  };

  return {
    configFile,
    config,
    async target(choice = {}) {
      const loaded = await config();
      const settings = chooseTarget(loaded, choice.target ?? options().target);
      const target = await openTarget(loaded, settings, flaggedSkill(choice.skill));
      if (!options().rehearsal) return target;
      const latest = rehearsalsOf(target).at(-1);
      if (!latest) throw new Refusal(`The target "${target.name}" has had no rehearsal.`, '`rehearse` makes one.');
      return openTarget(loaded, settings, target.located, latest);
    },
  };
}
