import type { Command } from 'commander';
import { type Host, type Reporter, type Skill, type SkillModule, CATS } from '../../appliance/sdk.js';
import { registerContent } from './scap/content/command.js';
import { ENDINGS } from './reports/endings.js';
import { registerChecklist } from './reports/command.js';
import { registerExport } from './reports/export/command.js';
import { registerCompare } from './reports/manual/command.js';
import { registerLab } from './lab/commands.js';
import { registerSetup } from './setup/commands.js';

const stig: Skill = {
  name: 'stig',
  api: 1,
  modes: ['rehearsal', 'in service'],
  open: async (opening) => (await import('./workspace.js')).openWorkspace(opening),
};

export default stig;

export const reach: SkillModule['reach'] = async (table, file) =>
  (await import('./setup/reach.js')).reachOf(table, file);

export const isUntouched: SkillModule['isUntouched'] = async (file, fresh) =>
  (await import('./reports/untouched.js')).isUntouchedChecklist(file, fresh);

export const blobsBehind: SkillModule['blobsBehind'] = async (blobs, undo) =>
  (await import('./undo/kept-versions.js')).keptVersions(blobs, undo);

export const reporter: Reporter = {
  words: { item: 'rule', severities: CATS },
  formats: { ...ENDINGS, arf: 'arf.xml' },
  readAnswers: async (file, hostNames) => (await import('./reports/answers.js')).readOthersAnswers(file, hostNames),
  open: async (exporting) => (await import('./reports/exporter.js')).openExporter(exporting),
};

function extendReport(program: Command): void {
  program.commands
    .find((command) => command.name() === 'report')
    ?.option('--manual <file>', "DISA's STIG zip, or the manual XCCDF in it (default: stig.content.manual)")
    .option('--cci <file>', "DISA's CCI list, for the NIST controls of html, oscal and poam")
    .option('--carry <file>', 'an older CKL or CKLB, whose answers are kept in checklists, results and the POA&M')
    .option('--host <name>', "the host's name in checklists and results, in place of the scan's")
    .addHelpText('after', `\nFormats of the stig skill: ${Object.keys(reporter.formats).join(', ')}.`);
}

export function commands(program: Command, host: Host): void {
  registerSetup(program, host);
  registerLab(program, host);
  registerCompare(registerContent(program));
  registerChecklist(program);
  registerExport(program, host);
  extendReport(program);
}
