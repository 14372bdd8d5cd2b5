import { linesOf, script } from '../../host/ssh/scripts.js';
import { everyAccount } from '../accounts/directory.js';
import { useOf } from '../accounts/logins.js';
import { type Job, inUse, jobsOf } from '../accounts/jobs.js';
import { type Account, groupsOf } from '../accounts/people.js';
import { NoAnswer, askParts, linesIn } from '../evidence.js';
import { words } from '../lines.js';
import type { Guard, Harm } from '../subsystem.js';
import { barredFrom, mapTo } from './roles.js';

const LIST = script(import.meta.url, 'rights.sh');

/** From `sudo -ll`. */
function entriesIn(listing: string): { defaults: string; entries: { head: string; commands: string[] }[] } {
  if (!/may run|not allowed|unknown user/.test(listing)) throw new NoAnswer(`sudo -l says: ${listing.slice(0, 300)}`);
  const [defaults = '', ...entries] = listing.split(/^(?:\w+ )?(?:Sudoers entry|Role):.*$/m);
  const parts = entries.map((entry) => entry.split(/^\s*Commands:$/m));
  return { defaults, entries: parts.map(([head = '', commands = '']) => ({ head, commands: linesOf(commands) })) };
}

/** Each command with whom it runs as, and whether sudo asks for a password. The last entry wins. */
function rightsIn(listing: string): Map<string, boolean> {
  const { defaults, entries } = entriesIn(listing);
  const rights = new Map<string, boolean>();
  for (const { head, commands } of entries) {
    const as = /RunAsUsers: (.*)/.exec(head)?.[1] ?? 'root';
    const asks = !/!authenticate/.test(/\bauthenticate/.test(head) ? head : defaults);
    for (const command of commands) rights.set(`${command} as ${as}`, asks);
  }
  return rights;
}

/** The roles that the account's rights lead to. Of several entries for one command, the last counts. */
function rolesIn(listing: string): Set<string> {
  const roles = new Map<string, string | undefined>();
  for (const { head, commands } of entriesIn(listing).entries) {
    if (commands.includes('ALL')) roles.clear();
    for (const command of commands) roles.set(command, /^\s*Role: (\w+)/m.exec(head)?.[1]);
  }
  return new Set([...roles.values()].filter((role) => role !== undefined));
}

function harmsTo(
  account: Account,
  { job, lines }: { job?: Pick<Job, 'name'>; lines: string[] },
  before: Map<string, boolean>,
  now: Map<string, boolean>,
): Harm[] {
  const { name, hasPassword } = account;
  const waive =
    lines.length > 0 ? `waive that alone, with lines = ${JSON.stringify(lines)} in a waiver` : 'waive the rule';
  const wider = [...now].filter(([right, asks]) => !before.has(right) || (!asks && before.get(right)));
  const lost = [...before].flatMap(([right, asked]): Harm[] => {
    if (!now.has(right))
      return [
        {
          text: `${name} has lost the sudo right ${right}.`,
          grave: true,
          choices: `Change that right by hand, or ${waive}.`,
        },
      ];
    if (asked || !now.get(right) || (hasPassword && !job)) return [];
    const through = lines.flatMap((line) => /^%(\S+)/.exec(line)?.[1] ?? []).map((group) => `, of the group ${group},`);
    const none = account.inDirectory
      ? 'and the directory account is not known to have one'
      : 'and the account has none';
    const text = `sudo now asks ${name}${through[0] ?? ''} for a password, ${job ? `which ${job.name} cannot give` : none}.`;
    return [
      { text, choices: `${job ? `Let ${job.name} work without sudo` : `Give ${name} a password`}, or ${waive}.` },
    ];
  });
  return [
    ...lost,
    ...wider.map(([right]) => ({ text: `${name} has gained the sudo right ${right}, or needs no password for it.` })),
  ];
}

export const sudoRights: Guard = {
  name: 'sudo rights',
  when: /^file:(?:.*sudoers|\/etc\/(?:group|passwd|nsswitch))/,
  async learn(first) {
    const jobs = await jobsOf(first);
    const everybody = await everyAccount(first);
    // A directory does not say whose password is set, or known to its owner.
    const { typedPassword: typed, sudoByProgram } = await useOf(first);
    const accounts = inUse(first, everybody, jobs)
      .tried.filter(({ uid }) => uid !== '0')
      .map((account) => (account.inDirectory ? { ...account, hasPassword: typed.has(account.name) } : account));
    const names = accounts.map(({ name }) => name);
    const before = await askParts(first, LIST, ...names);
    const callsSudo = (name: string): Pick<Job, 'name'> | undefined =>
      jobs.find((job) => job.user === name && /\bsudo\s/.test(job.text)) ??
      (sudoByProgram.has(name) && name !== first.user
        ? { name: 'the program that runs it with no terminal' }
        : undefined);
    const exempting = linesIn(first.files, /^\/etc\/sudoers/).filter(({ line }) => /NOPASSWD|!authenticate/.test(line));
    const linesFor = ({ name, groups }: Account): string[] =>
      exempting.flatMap(({ line }) =>
        [name, ...groups.map((group) => `%${group.name}`)].includes(words(line)[0] ?? '') ? line : [],
      );
    const known = [...groupsOf(first.files), ...everybody.flatMap(({ groups }) => groups)].map(
      ({ name }) => `%${name}`,
    );
    // Such as a group of a directory that lists no members, or that a clone cannot reach.
    const ofStrangers = exempting.filter(({ line }) => /^[%+]/.test(line) && !known.includes(words(line)[0] ?? ''));
    const hasDirectory = /^group:.*\b(?:sss|ldap|winbind|nis)\b/m.test(first.files.text('/etc/nsswitch.conf') ?? '');
    return async (view) => {
      const now = await askParts(view, LIST, ...names);
      const present = linesIn(view.files, /^\/etc\/sudoers/).map(({ line }) => line);
      const unknown = ofStrangers
        .filter(({ line }) => hasDirectory && !present.includes(line))
        .map(({ line }): Harm => ({
          text: `sudo now asks the directory's group ${words(line)[0]} for a password, and it is not known whether its members have one.`,
          choices: `See that they do, and change that line by hand. Or waive it alone, with lines = ${JSON.stringify([line])} in a waiver.`,
        }));
      const harms = accounts.flatMap((account) =>
        harmsTo(
          account,
          { job: callsSudo(account.name), lines: linesFor(account) },
          rightsIn(before(`account ${account.name}`)),
          rightsIn(now(`account ${account.name}`)),
        ),
      );
      for (const account of accounts) {
        const [old, present] = [before, now].map((part) => rolesIn(part(`account ${account.name}`)));
        for (const role of present ?? []) {
          if (old?.has(role) || (await barredFrom(view, account, role)) === undefined) continue;
          const text = `sudo now sends ${account.name} to the role ${role}, which the account may not take.`;
          harms.push({ text, choices: mapTo(role), grave: true });
        }
      }
      return [...harms, ...unknown];
    };
  },
};
