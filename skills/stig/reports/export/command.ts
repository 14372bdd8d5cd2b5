import { type Command, Option } from 'commander';
import { existsSync } from 'node:fs';
import { z } from 'zod';
import {
  type Host,
  type Reporting,
  FORCE,
  Journal,
  Refusal,
  fold,
  count,
  note,
  parseConfig,
  report,
  reporting,
  saveReport,
} from '../../../../appliance/sdk.js';
import { stigConfig } from '../../config.js';

interface Options extends Reporting {
  format?: 'ansible' | 'bash';
  output: string;
  force?: boolean;
}

async function exportChanges(host: Host, options: Options): Promise<void> {
  const { output, format = /\.(ba)?sh$/i.test(output) ? 'bash' : 'ansible' } = options;
  const target = await host.target();
  if (target.skill !== 'stig') {
    throw new Refusal(`The skill ${target.skill} has no export.`, 'Pick a target of the stig skill with --target.');
  }
  if (!existsSync(target.journalFile)) {
    throw new Refusal(`There has been no run on the target "${target.name}".`, 'Begin with `stigwright run`.');
  }
  const { site } = parseConfig(z.object({ site: stigConfig.shape.site }), target.table, target.config.file, 'stig');
  const { compose } = await import('./compose.js');
  const write = format === 'bash' ? (await import('./bash.js')).bashScript : (await import('./ansible.js')).playbook;
  const journal = new Journal(target.home, { readonly: true });
  try {
    const { head, blobs } = journal;
    const whole = { state: fold(journal.entries()), head, entries: () => journal.entries(), blobs };
    const { changeSet, exported, warnings } = compose(whole, site);
    const { config } = target;
    saveReport(output, Buffer.from(write(changeSet)), [config.state], { kind: 'export', force: options.force, config });
    for (const warning of warnings) note(`Warning: ${warning}`);
    const variables = changeSet.variables.map(({ name }) => `stigwright_${name}`);
    const needed = format === 'bash' ? variables.map((name) => name.toUpperCase()) : variables;
    report(options, { output, format, changes: exported, variables: needed, warnings }, () =>
      [
        `Wrote ${output}: ${count(exported.length, 'proven change')}, for ${changeSet.system}.`,
        ...(needed.length > 0 ? [`It needs ${needed.join(', ')}; its first lines say what they are.`] : []),
        'Nothing grades or reverts them on another host, so try it on a few hosts first, and scan those.',
      ].join('\n'),
    );
  } finally {
    journal.close();
  }
}

export function registerExport(program: Command, host: Host): void {
  reporting(program, 'export', "write the target's proven changes as a playbook or a script, for hosts like it")
    .addOption(
      new Option('--format <format>', "(default: by the output's name, else ansible)").choices(['ansible', 'bash']),
    )
    .requiredOption('-o, --output <file>', 'the file to write')
    .option(...FORCE)
    .action((options: Options) => exportChanges(host, options));
}
