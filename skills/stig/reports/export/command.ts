import { type Command, Option } from 'commander';
import { existsSync } from 'node:fs';
import { z } from 'zod';
import {
  type Host,
  type Reporting,
  FORCE,
  Journal,
  Refusal,
  collect,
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
  const { NOTHING_PROVEN, compose } = await import('./compose.js');
  if (!existsSync(target.journalFile)) throw NOTHING_PROVEN;
  const { site } = parseConfig(z.object({ site: stigConfig.shape.site }), target.table, target.config.file, 'stig');
  const write = format === 'bash' ? (await import('./bash.js')).bashScript : (await import('./ansible.js')).playbook;
  const journal = new Journal(target.home, { readonly: true });
  try {
    const state = fold(journal.entries());
    if (!state.run) throw NOTHING_PROVEN;
    const set = collect(state.run.id, state, {}, journal.entries());
    const { hardening, exported, warnings } = compose(set, { state, head: journal.head, blobs: journal.blobs }, site);
    const { config } = target;
    saveReport(output, Buffer.from(write(hardening)), [config.state], { kind: 'export', force: options.force, config });
    for (const warning of warnings) note(`Warning: ${warning}`);
    const variables = hardening.variables.map(({ name }) => `stigwright_${name}`);
    const needed = format === 'bash' ? variables.map((name) => name.toUpperCase()) : variables;
    report(options, { output, format, changes: exported, variables: needed, warnings }, () =>
      [
        `Wrote ${output}: ${count(exported.length, 'proven change')}, for ${hardening.system}.`,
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
