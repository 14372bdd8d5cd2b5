/** A plug-in's settings count only while auditd runs it. Content's fixes write them even where it is not installed. */
import { posix } from 'node:path';
import type { Step } from '../steps.js';
import type { Files, Gap, View } from '../evidence.js';
import { keyword } from '../lines.js';
import { canRun, daemonSetting, valueOf } from './settings.js';

const RUNS = 'name=${1##*/}; if pgrep -x -- "${name:0:15}" >/dev/null; then echo running; else echo absent; fi';
const INSTALL: Step = { step: 'package', name: 'audispd-plugins', state: 'installed' };
const COMMON = { direction: 'out', type: 'always', format: 'string' };

/** What the packages put in each plug-in's file. An installation leaves a file that is already there as it is. */
const AS_PACKAGED: Record<string, Record<string, string>> = {
  'au-remote.conf': { path: '/sbin/audisp-remote', ...COMMON },
  'syslog.conf': { path: '/sbin/audisp-syslog', args: 'LOG_INFO', ...COMMON },
};

/** The file by which auditd starts the plug-in that this line is for, unless the line switches it off. */
export function pluginOf({ path, line }: { path: string; line: string }): string | undefined {
  if (path.endsWith('/audisp-remote.conf')) return posix.join(path, '../plugins.d/au-remote.conf');
  const off = keyword(line) === 'active' && !/^yes$/i.test(valueOf(line));
  return path.includes('/plugins.d/') && !off ? path : undefined;
}

const set = (path: string, key: string, value: string): Step => ({ step: 'set_line', path, line: `${key} = ${value}` });

/** audisp-remote starts without these, and then sends nothing. */
function destinationGaps(files: Files, plugin: string): Gap[] {
  if (!plugin.endsWith('/au-remote.conf')) return [];
  const path = posix.join(plugin, '../../audisp-remote.conf');
  if (!daemonSetting(files, 'remote_server', path)) return [{ text: `${path} names no remote_server`, paths: [path] }];
  if (daemonSetting(files, 'port', path)) return [];
  return [{ text: `${path} names no port`, paths: [path], cure: [set(path, 'port', '60')] }];
}

export async function pluginGaps(view: View, plugin: string): Promise<Gap[]> {
  const setting = (key: string): string | undefined => daemonSetting(view.files, key, plugin);
  const packaged = AS_PACKAGED[posix.basename(plugin)];
  const gaps = destinationGaps(view.files, plugin);
  const add = (text: string, cure: Step[]): number => gaps.push({ text, paths: [plugin], cure });

  const program = setting('path') ?? packaged?.path;
  if (program?.startsWith('/') && !(await canRun(view, program)))
    add(`the plug-in ${program} is not installed`, program.endsWith(packaged?.path ?? '\n') ? [INSTALL] : []);
  if (!setting('path')) {
    const missing = Object.entries(packaged ?? {}).filter(([key]) => !setting(key));
    add(
      `${plugin} names no program, so auditd skips it`,
      missing.map(([key, value]) => set(plugin, key, value)),
    );
  }
  if (!/^yes$/i.test(setting('active') ?? '')) {
    const hasDestination = gaps.every(({ cure }) => cure);
    add(`the plug-in is not active in ${plugin}`, hasDestination ? [set(plugin, 'active', 'yes')] : []);
  }
  if (gaps.length > 0 || !program?.startsWith('/') || (await view.ask(RUNS, program)) === 'running') return gaps;
  // auditd starts its plug-ins as it starts itself. One that is absent after a boot cannot start.
  return [{ text: `auditd does not run ${program}; \`journalctl -u auditd\` says why`, untilReboot: true }];
}
