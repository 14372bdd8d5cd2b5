import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Files, type View, askParts, linesIn } from '../evidence.js';
import { words } from '../lines.js';
import type { Guard, Harm } from '../subsystem.js';

const TRY = script(import.meta.url, 'try.sh');
const EXECUTED = script(import.meta.url, 'executed.sh');

type Entry = Record<'source' | 'point' | 'type' | 'options', string>;

function entriesIn(files: Files): Entry[] {
  return linesIn(files, /^\/etc\/fstab$/).map(({ line }) => {
    const [source = '', point = '', type = '', options = 'defaults'] = words(line);
    return { source, point, type, options };
  });
}

/** The kernel takes these for any file system. */
const withoutFlags = (options: string): string =>
  options
    .split(',')
    .filter((option) => !/^(?:defaults|no(?:dev|suid|exec))$/.test(option))
    .join();

async function lossOf(before: Entry, view: View): Promise<string | undefined> {
  const now = entriesIn(view.files).findLast(({ point }) => point === before.point);
  if (!view.files.value(`mount:${before.point}`)) return 'is no longer mounted';
  if (!now) return 'is no longer in /etc/fstab';
  if (now.source === before.source && withoutFlags(now.options) === withoutFlags(before.options)) return undefined;
  const answer = await view.ask(TRY, now.source, now.type, now.options);
  return answer.endsWith('mounted') ? undefined : `would not be mounted at the next boot: ${linesOf(answer)[0]}`;
}

/** What is mounted stays so, now and after a boot, and the programs on it can still be run. */
export const mountsKept: Guard = {
  name: 'mounts',
  when: /^file:\/etc\/fstab$|^mount:/,
  async learn(first) {
    const mounted = entriesIn(first.files).filter(
      ({ point, options }) => first.files.value(`mount:${point}`) && !/\bnoauto\b/.test(options),
    );
    const programs = linesOf((await askParts(first, EXECUTED))('executed'));
    const barring = (files: Files, program: string): string | undefined => {
      const folders = program.split('/').map((_, at, parts) => parts.slice(0, at).join('/') || '/');
      const point = folders.findLast((folder) => files.value(`mount:${folder}`));
      const planned = entriesIn(files).findLast((entry) => entry.point === point)?.options;
      return /\bnoexec\b/.test(`${files.value(`mount:${point}`)},${planned}`) ? point : undefined;
    };
    const runnable = programs.filter((program) => !barring(first.files, program));

    return async (view) => {
      const harms: Harm[] = [];
      for (const entry of mounted) {
        const loss = await lossOf(entry, view);
        const choices = `Make ${entry.source} work with the options that the rule wants, or waive the rule.`;
        if (loss) harms.push({ text: `${entry.point} ${loss}.`, choices, grave: !loss.includes('fstab') });
      }
      for (const program of runnable) {
        const point = barring(view.files, program);
        const text = `${program}, which a service or a cron job runs, cannot be run from ${point} with noexec.`;
        if (point) harms.push({ text, choices: `Move ${program} to another file system, or waive the rule.` });
      }
      return harms;
    };
  },
};
