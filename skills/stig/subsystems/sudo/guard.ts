import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Job, inUse, jobsOf } from '../accounts/jobs.js';
import type { Account } from '../accounts/people.js';
import { NoAnswer, askParts, linesIn } from '../evidence.js';
import { words } from '../lines.js';
import type { Guard, Harm } from '../subsystem.js';

const LIST = script(import.meta.url, 'rights.sh');

/** From `sudo -ll`: each command with whom it runs as, and whether sudo asks for a password. The last entry wins. */
function rightsIn(listing: string): Map<string, boolean> {
  if (!/may run|not allowed|unknown user/.test(listing)) throw new NoAnswer(`sudo -l says: ${listing.slice(0, 300)}`);
  const [defaults = '', ...entries] = listing.split(/^(?:\w+ )?(?:Sudoers entry|Role):.*$/m);
  const rights = new Map<string, boolean>();
  for (const entry of entries) {
    const [head = '', commands = ''] = entry.split(/^\s*Commands:$/m);
    const as = /RunAsUsers: (.*)/.exec(head)?.[1] ?? 'root';
    const asks = !/!authenticate/.test(/\bauthenticate/.test(head) ? head : defaults);
    for (const command of linesOf(commands)) rights.set(`${command} as ${as}`, asks);
  }
  return rights;
}

function harmsTo(
  account: Account,
  { job, lines }: { job?: Job; lines: string[] },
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
    const text = `sudo now asks ${name} for a password, ${job ? `which ${job.name} cannot give` : 'and the account has none'}.`;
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
    const accounts = inUse(first, jobs).tried.filter(({ uid }) => uid !== '0');
    const names = accounts.map(({ name }) => name);
    const before = await askParts(first, LIST, ...names);
    const callsSudo = (name: string): Job | undefined =>
      jobs.find((job) => job.user === name && /\bsudo\s/.test(job.text));
    const exempting = linesIn(first.files, /^\/etc\/sudoers/).filter(({ line }) => /NOPASSWD|!authenticate/.test(line));
    const linesFor = ({ name, groups }: Account): string[] =>
      exempting.flatMap(({ line }) =>
        [name, ...groups.map((group) => `%${group.name}`)].includes(words(line)[0] ?? '') ? line : [],
      );
    return async (view) => {
      const now = await askParts(view, LIST, ...names);
      return accounts.flatMap((account) =>
        harmsTo(
          account,
          { job: callsSudo(account.name), lines: linesFor(account) },
          rightsIn(before(`account ${account.name}`)),
          rightsIn(now(`account ${account.name}`)),
        ),
      );
    };
  },
};
