/** A stricter umask leaves every file as it is. The harm shows in the next one, which its readers cannot open. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { everyAccount } from '../accounts/directory.js';
import { type Job, jobsOf, pathsNamed } from '../accounts/jobs.js';
import type { Account } from '../accounts/people.js';
import { type View, NoAnswer, askParts } from '../evidence.js';
import { cronService, withStacks } from '../pam/stack.js';
import { inLoginShell, inSession, tryOut } from '../scratch/scratch.js';
import { liesIn } from '../services/running.js';
import type { Guard, Harm } from '../subsystem.js';
import { needsOf } from './needs.js';

const SHARED = script(import.meta.url, 'shared.sh');
/** Places for everything, which a configuration may name without reading all that is put there. */
const GENERAL = /^\/(?:(?:etc|usr|s?bin|lib\w*|boot)(?:\/|$)|[^/]*$|var\/(?:lib|log|spool|cache|mail)$)/;

/** `by` is how the writer comes to write, and `bit` is the one in a mode on which the reader depends. */
interface Handover {
  writer: string;
  by: 'login' | 'cron';
  folder: string;
  reader: string;
  bit: number;
}

/** Who reads in which folder: services and jobs that name it, and the members of a group that shares it. */
async function readersOf(view: View, accounts: Account[]): Promise<{ folder: string; account: Account; as: string }[]> {
  const needs = await needsOf(view);
  const shared = [...view.files.all()].filter(
    ([, { type, mode }]) => type === 'd' && (parseInt(mode, 8) & 0o2020) === 0o2020,
  );
  return accounts
    .flatMap((account) => [
      ...[...(needs.get(account.name) ?? [])].flatMap(([path, { by }]) =>
        by && view.files.file(path)?.type !== 'f' ? { folder: path, account, as: `${by}, as ${account.name},` } : [],
      ),
      ...shared.flatMap(([folder, { owner }]) =>
        account.canLogIn && account.groups.some(({ gid }) => owner.endsWith(`:${gid}`))
          ? { folder, account, as: account.name }
          : [],
      ),
    ])
    .filter(({ folder, account }) => !GENERAL.test(folder) && account.uid !== '0');
}

/** Root may write anywhere, so it counts only where a job of its own names the folder. */
function waysToWrite(writer: Account, folder: string, jobs: Job[]): Handover['by'][] {
  const hasJob = jobs.some(
    ({ user, cron, text }) =>
      cron &&
      user === writer.name &&
      !/\bumask\b/.test(text) &&
      (writer.uid !== '0' || pathsNamed(text).some((path) => liesIn(path, folder))),
  );
  return [...(writer.canLogIn && writer.uid !== '0' ? ['login' as const] : []), ...(hasJob ? ['cron' as const] : [])];
}

async function handoversOf(view: View): Promise<Handover[]> {
  const [accounts, jobs] = [await everyAccount(view), await jobsOf(view)];
  const readers = await readersOf(view, accounts);
  if (readers.length === 0) return [];
  const part = await askParts(view, SHARED, ...new Set(readers.map(({ folder }) => folder)));
  return linesOf(part('writers')).flatMap((row) => {
    const [, uid, inherited, folder = ''] = /^(\d+) (\S+) (.*)/.exec(row) ?? [];
    const writer = accounts.find((account) => account.uid === uid);
    if (!writer) return [];
    const gid = inherited === '-' ? writer.groups[0]?.gid : inherited;
    return readers
      .filter((reader) => reader.folder === folder && reader.account.uid !== uid)
      .flatMap(({ account, as }) => {
        const bit = account.groups.some((group) => group.gid === gid) ? 0o040 : 0o004;
        return waysToWrite(writer, folder, jobs).map((by) => ({ writer: writer.name, by, folder, reader: as, bit }));
      });
  });
}

/** A login is either a shell, or a transfer of files that reads no profile. */
async function umasksOf(view: View): Promise<Record<Handover['by'], number[]>> {
  const [login = 'other'] = withStacks(view.files, ['sshd', 'login']);
  const say = 'echo "has $(umask)."';
  const tried = await tryOut(view, [
    inLoginShell(login, say),
    inSession(login, say),
    inSession(cronService(view.files) ?? login, say),
  ]);
  const masks = tried.map(({ said }) => parseInt(/has ([0-7]+)\./.exec(said)?.[1] ?? '', 8));
  if (masks.some(Number.isNaN)) throw new NoAnswer(`a scratch account got no session: ${tried.at(-1)?.said}`);
  return { login: masks.slice(0, 2), cron: masks.slice(2) };
}

export const newFiles: Guard = {
  name: 'new files',
  when: /^file:\/etc\/(?:login\.defs|pam\.d\/|profile|(?:bash\.)?bashrc|default\/login|authselect)/,
  async learn(first) {
    const handovers = await handoversOf(first);
    const before = handovers.length > 0 ? await umasksOf(first) : undefined;
    return async (view) => {
      if (!before) return [];
      const now = await umasksOf(view);
      return handovers.flatMap(({ writer, by, folder, reader, bit }): Harm[] => {
        const mask = now[by].find((one, at) => one & bit & ~(before[by][at] ?? 0));
        if (mask === undefined) return [];
        const mode = (0o666 & ~mask).toString(8).padStart(4, '0');
        return [
          {
            text: `The next file that ${writer}${by === 'cron' ? "'s cron job" : ''} puts in ${folder} would have the mode ${mode}, and ${reader} could not read it.`,
            choices: `Give ${folder} a default ACL for its readers, with \`setfacl -Rdm\`, or waive the rule.`,
          },
        ];
      });
    };
  },
};
