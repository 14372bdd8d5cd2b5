/** Reads the configuration of auditd and its plug-ins. */
import { type Files, type View, linesIn } from '../evidence.js';
import { keyword } from '../lines.js';

export const CONFIGURATION = /^\/etc\/(?:audit|audisp)\/.*\.conf$/;

export const valueOf = (line: string): string => line.replace(/^[^=]*=\s*/, '');

/** The last line wins. */
export function daemonSetting(files: Files, key: string, path = '/etc/audit/auditd.conf'): string | undefined {
  const found = linesIn(files, CONFIGURATION).findLast((one) => one.path === path && keyword(one.line) === key);
  return found && valueOf(found.line);
}

export async function canRun(view: View, program: string): Promise<boolean> {
  return (await view.ask('if [[ -f $1 && -x $1 ]]; then echo yes; else echo no; fi', program)) === 'yes';
}
