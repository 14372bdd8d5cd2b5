import type { Command } from 'commander';
import type { Host } from '../../appliance/cli/host.js';
import type { Skill } from '../../appliance/skill.js';
import { registerContent } from './content/command.js';
import { registerChecklist } from './export/command.js';
import { registerLab } from './lab/commands.js';

const stig: Skill = {
  name: 'stig',
  api: 1,
  open: async (opening) => (await import('./workspace.js')).openWorkspace(opening),
};

export default stig;

export function commands(program: Command, host: Host): void {
  registerLab(program, host);
  registerContent(program);
  registerChecklist(program);
}
