import type { Skill, SkillModule } from '../../appliance/sdk.js';

/** Fixes the findings of a check command in a git repository, on a branch of its own. */
const skill: Skill = {
  name: 'repo',
  api: 1,
  open: async (opening) => (await import('./workspace.js')).openWorkspace(opening),
};

export default skill;

export const reach: SkillModule['reach'] = async (table, file) => ({
  writes: [(await import('./config.js')).readConfig(table, file).path],
});

export const offer: SkillModule['offer'] = async (table, file) => (await import('./offer.js')).offerOf(table, file);
