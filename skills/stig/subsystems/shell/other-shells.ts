/** A time-out that is set for bash reaches nobody whose login shell is another. */
import { someOf } from '../../../../appliance/sdk.js';
import { everyAccount } from '../accounts/directory.js';
import { useOf } from '../accounts/logins.js';
import type { Account } from '../accounts/people.js';
import { type Gap, type View, appended, subjectOf } from '../evidence.js';
import { inLoginShell, tryOut } from '../scratch/scratch.js';
import { type Prerequisite, waitFor } from '../subsystem.js';

interface Family {
  shells: RegExp;
  /** Prints its time-out, in its own unit, which is this many seconds. */
  say: string;
  unit: number;
  /** The first of these that exists is read by every interactive shell. */
  files: string[];
  set(value: number): string;
}

const FAMILIES: Family[] = [
  {
    shells: /\/t?csh$/,
    say: 'if ($?autologout) echo "has $autologout[1]."',
    unit: 60,
    files: ['/etc/csh.cshrc'],
    set: (minutes) => `set autologout=${minutes}`,
  },
  {
    shells: /\/zsh\d*$/,
    say: 'echo "has $TMOUT."',
    unit: 1,
    files: ['/etc/zsh/zshrc', '/etc/zshrc'],
    set: (seconds) => `[[ -n $TMOUT ]] || typeset -xr TMOUT=${seconds}`,
  },
];

/** Those who may sit at a prompt. An account that only has a key, and has never had a terminal, is a program's. */
async function atPrompts(view: View, shells: (shell: string) => boolean): Promise<Account[]> {
  const people = (await everyAccount(view)).filter(({ canLogIn, shell }) => canLogIn && shells(shell));
  const attended = people.every(({ hasPassword }) => hasPassword) ? undefined : (await useOf(view)).attended;
  return people.filter(({ name, hasPassword }) => hasPassword || attended?.has(name));
}

function withoutTimeout(view: View): Promise<Account[]> {
  const linked = (shell: string): string => view.files.file(shell.replace(/^\/bin\//, '/usr/bin/'))?.link ?? shell;
  return atPrompts(view, (shell) => /(?:^|\/)(?:dash|fish)$/.test(linked(shell)));
}

const named = (people: Account[]): string =>
  someOf(
    people.map(({ name, shell }) => `${name} (${shell})`),
    10,
  );

export const shellsCanTimeOut: Prerequisite = async ({ tests }, view) => {
  const people = subjectOf(tests).includes('TMOUT') ? await withoutTimeout(view) : [];
  if (people.length === 0) return undefined;
  return waitFor(
    'shell-timeout',
    `These accounts have a login shell that cannot end an idle session: ${named(people)}.`,
    'Give them another with `chsh -s /bin/bash NAME`, or record a waiver.',
  );
};

export async function otherShellsGaps(view: View, service: string, seconds: number): Promise<Gap[]> {
  const unable = await withoutTimeout(view);
  const gaps: Gap[] = unable.length > 0 ? [{ text: `the shell of ${named(unable)} has no time-out` }] : [];
  for (const family of FAMILIES) {
    const people = await atPrompts(view, (shell) => family.shells.test(shell));
    if (!people[0]) continue;
    const [tried] = await tryOut(view, [inLoginShell(service, family.say, people[0].shell)]);
    const has = Number(/has (\d+)\./.exec(tried?.said ?? '')?.[1]) * family.unit;
    if (has > 0 && has <= seconds) continue;
    const path = family.files.find((one) => view.files.file(one));
    const line = family.set(Math.max(1, Math.floor(seconds / family.unit)));
    gaps.push({
      text: `the shell of ${named(people)} has ${has > 0 ? `a time-out of ${has} s` : 'no time-out'}`,
      ...(path && { paths: [path], cure: [appended(path, line)] }),
    });
  }
  return gaps;
}
