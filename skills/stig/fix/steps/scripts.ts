/** The scripts that carry steps out, on the guest and in an export. */
import { script } from '../../host/ssh/scripts.js';
import { everyOf } from '../../subsystems/index.js';

const load = (name: string): string => script(import.meta.url, `${name}.sh`);

export const STEP_SCRIPTS = {
  write: load('write'),
  permissions: load('permissions'),
  shell: load('shell'),
  package: load('../../subsystems/packages/set'),
  service: load('../../subsystems/services/set'),
  sysctl: load('../../subsystems/sysctl/set'),
};

/** Bash that fails where a program that reads this file rejects it. It takes the path as its argument. */
export function parsersFor(path: string, text = ''): string {
  return everyOf('validators')
    .filter(({ reads, opening, afterwards }) => !afterwards && (reads.test(path) || opening?.test(text)))
    .map(({ program, command }) => `if command -v ${program} >/dev/null; then (\n${command}\n) || exit; fi`)
    .join('\n');
}
