/** What `sshd -T` does not show: the options of the running daemon, and `Match` blocks for other people. */
import { posix } from 'node:path';
import { linesOf } from '../../host/ssh/scripts.js';
import { isAt } from '../../scap/oval/places.js';
import { type Files, type View, linesIn } from '../evidence.js';
import { isComment, keyword, words } from '../lines.js';

const MOST_DEPTH = 16;

export interface Override {
  line: string;
  /** Completes "sshd has ...". */
  where: string;
  path?: string;
  untilReboot?: boolean;
}

/** The lines in `Match` blocks of this file and of all that it includes. A block ends with its file. */
export function matchedLines(files: Files, path = '/etc/ssh/sshd_config', within = '', depth = 0): Override[] {
  let block = within;
  return linesOf(files.text(path) ?? '').flatMap((line) => {
    if (isComment(line) || depth > MOST_DEPTH) return [];
    if (keyword(line) === 'match') block = /^match\s+all$/i.test(line) ? within : line;
    if (keyword(line) !== 'include') return block ? { line, path, where: `under "${block}" in ${path}` } : [];
    const places = words(line)
      .slice(1)
      .map((place) => posix.resolve('/etc/ssh', place));
    const included = files.paths(/ssh/).filter((other) => places.some((place) => isAt(other, place)));
    return [...new Set([...included, ...places])].flatMap((other) => matchedLines(files, other, block, depth + 1));
  });
}

/** The files from which other daemons of sshd take their settings, whether they run now or are started for each connection. */
export function otherInstances(files: Files): string[] {
  const starts = linesIn(files, /^\/etc\/(?:systemd\/system\/[^/]+\.service|x?inetd\.(?:conf|d\/.*)|rc\.local)$/);
  const paths = starts.flatMap(({ line }) => /\/sshd[\w-]*\s(?:.*\s)?-\w*f\s*(\/\S+)/.exec(line)?.[1] ?? []);
  return [...new Set(paths)].filter((path) => path !== '/etc/ssh/sshd_config');
}

function optionsIn(text: string): string[] {
  return [...text.matchAll(/[\s'"=]-o\s*(\w+)[= ]([^\s'"]+)/g)].map(([, key, value]) => `${key} ${value}`);
}

/** Those in its unit, and in the files that the unit takes variables from. */
async function optionsAtNextStart(view: View): Promise<string[]> {
  const unit = await view.ask('systemctl show -p Id,ExecStart,Environment,EnvironmentFiles sshd.service ssh.service');
  const files = [...unit.matchAll(/^EnvironmentFiles?=(\S+)/gm)].map(([, path = '']) => view.files.text(path) ?? '');
  return [unit, ...files].flatMap(linesOf).flatMap((line) => (isComment(line) ? [] : optionsIn(line)));
}

/** The listener is the oldest sshd. One that a socket starts for each connection has none. */
export async function optionsInUse(view: View): Promise<Override[]> {
  const now = optionsIn(await view.ask('pgrep -aox sshd; (($? < 2)) && echo . || exit 127'));
  const next = now.length > 0 ? await optionsAtNextStart(view) : [];
  return now.map((line) => ({
    line,
    where: 'among the options that it was started with',
    // A reload keeps the command line.
    untilReboot: !next.includes(line),
  }));
}
