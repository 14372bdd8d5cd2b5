import { SPELLING, sampleRepository, scratch, writeFiles } from '../../skills/repo/sample.js';
import { commandsIn } from '../cli/bin.js';

/** A config with one repository for each target. `own` is more TOML for each target's repo table. */
export function fleet(repositories: Record<string, Record<string, string>>, settings = '', own = '') {
  const home = scratch();
  const samples = Object.fromEntries(
    Object.entries(repositories).map(([name, files]) => [name, sampleRepository(files)]),
  );
  const tables = Object.entries(samples).map(
    ([name, { project }]) =>
      `[targets.${name}.repo]\npath = "${project}"\ncheck = ${JSON.stringify(SPELLING)}\n${own}\n`,
  );
  writeFiles(home, { 'stigwright.toml': `alerts.syslog = false\n${settings}\n${tables.join('')}` });
  const commands = commandsIn(home);
  const runAll = (...args: string[]) =>
    Promise.all(Object.keys(samples).map((name) => commands.cli('run', '--target', name, ...args)));
  return { home, samples, runAll, ...commands };
}
