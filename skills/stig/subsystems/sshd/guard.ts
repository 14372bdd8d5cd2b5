import { everyAccount } from '../accounts/directory.js';
import type { Account } from '../accounts/people.js';
import { type View, NoAnswer, linesIn } from '../evidence.js';
import type { Guard, Harm } from '../subsystem.js';
import { FILES, settingsFor, valueIn } from './probe.js';

/** The ways in which sshd, with these settings, lets the person in. */
function waysIn(dump: string, { name, uid, groups, keys, hasPassword }: Account): string[] {
  const value = (key: string): string => valueIn(dump, key) ?? '';
  const fits = (pattern: string, one: string): boolean =>
    new RegExp(
      `^${pattern
        .replace(/@.*/, '')
        .replace(/[^\w*?]/g, '\\$&')
        .replaceAll('*', '.*')
        .replaceAll('?', '.')}$`,
      'i',
    ).test(one);
  const lists = (key: string, names: string[]): boolean =>
    value(key)
      .split(' ')
      .some((pattern) => names.some((one) => fits(pattern, one)));
  const passes = (kind: string, names: string[]): boolean =>
    !lists(`deny${kind}`, names) && (value(`allow${kind}`) === '' || lists(`allow${kind}`, names));
  if (
    !passes('users', [name]) ||
    !passes(
      'groups',
      groups.map((group) => group.name),
    )
  )
    return [];
  if (uid === '0' && value('permitrootlogin') === 'no') return [];

  const algorithms = (value('pubkeyacceptedalgorithms') || value('pubkeyacceptedkeytypes')).split(',');
  const isAccepted = (type: string): boolean =>
    algorithms.includes(type === 'ssh-rsa' ? 'rsa-sha2-512' : type) || algorithms.includes(type);
  // Nearly every root has a password, so only a key shows that somebody logs in as root.
  const types = hasPassword && uid !== '0';
  const usable = Object.entries({
    publickey: value('pubkeyauthentication') === 'yes' && keys.some(isAccepted),
    password: types && value('passwordauthentication') === 'yes',
    'keyboard-interactive': types && value('kbdinteractiveauthentication') === 'yes',
  }).flatMap(([method, works]) => (works ? method : []));
  const required = value('authenticationmethods');
  if (required === '' || required === 'any') return usable;
  return required
    .split(' ')
    .filter((list) => list.split(',').every((method) => usable.includes(method.replace(/:.*/, ''))));
}

async function waysOf(view: View, people: Account[]): Promise<string[][]> {
  const narrows = linesIn(view.files, FILES).some(({ line }) => /^match\s/i.test(line));
  const ways: string[][] = [];
  for (const person of people) {
    const dump = await settingsFor(view, narrows ? person.name : undefined);
    if (!valueIn(dump, 'port')) throw new NoAnswer(`sshd -T fails: ${dump.slice(0, 300)}`);
    ways.push(waysIn(dump, person));
  }
  return ways;
}

export const sshAccess: Guard = {
  name: 'SSH access',
  when: /^file:\/etc\/(?:ssh\/|crypto-policies\/|group$)/,
  async learn(first) {
    const people = (await everyAccount(first)).filter(({ canLogIn }) => canLogIn);
    const before = await waysOf(first, people);
    return async (view) => {
      const current = new Map((await everyAccount(view)).map((account) => [account.name, account]));
      const now = await waysOf(
        view,
        people.map((person) => current.get(person.name) ?? person),
      );
      return people.flatMap(({ name, keys }, at): Harm[] => {
        const [had = [], has = []] = [before[at], now[at]];
        if (had.length > 0 && has.length === 0) {
          const text = `sshd no longer lets ${name} in, who had ${had.join(' or ')}.`;
          return [{ text, grave: true, choices: `Give ${name} a way in that the rule allows, or waive the rule.` }];
        }
        // A key that has lain unused for years would be let in again.
        if (keys.length > 0 && has.includes('publickey') && !had.some((way) => way.includes('publickey'))) {
          const text = `sshd now lets ${name} in by a key that it did not take before.`;
          return [{ text, choices: `Remove the old keys of ${name}, or waive the rule.` }];
        }
        const factors = (ways: string[]): number => Math.min(...ways.map((way) => way.split(',').length));
        return had.length > 0 && factors(has) < factors(had)
          ? [{ text: `sshd asks ${name} for fewer factors than before.` }]
          : [];
      });
    };
  },
};
