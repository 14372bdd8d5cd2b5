/** What a lock-out does to this server, beyond what the rule asks: whom it would have locked, and whether a lock lasts. */
import { groupBy, someOf } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { accountsOf } from './people.js';
import { type View, askParts, linesIn, subjectOf } from '../evidence.js';
import { addedLines, words } from '../lines.js';
import { type LooseEnds, type Prerequisite, waitFor } from '../subsystem.js';

const FAILURES = script(import.meta.url, 'failures.sh');
const SETTINGS = '/etc/security/faillock.conf';
/** In seconds. The STIGs lock after three failures in 15 minutes. Failures that come closer together than `apart` are one person's typing. */
const TIMES = { window: 900, apart: 25, watched: 150 };
/** A person is at these, and learns of the mistake. */
const TYPED_AT = /^(?:sudo|su|login|passwd|polkit|gdm)/;

type Failure = { ago: number; service: string; user: string };

/** By account, the newest first, with one for each burst. */
async function failuresOf(view: View, afterSeconds: number): Promise<Failure[][]> {
  const people = accountsOf(view.files).filter(
    ({ name, uid, hasPassword }) => hasPassword && uid !== '0' && name !== view.user,
  );
  const failures = linesOf((await askParts(view.server, FAILURES, String(afterSeconds)))('failures'))
    .map(words)
    .map(([ago, service = '', user = '']) => ({ ago: Number(ago), service, user }))
    .filter(({ service, user }) => !TYPED_AT.test(service) && people.some(({ name }) => name === user))
    .reverse();
  return [...groupBy(failures, ({ user }) => user).values()].map((own) =>
    own.filter(({ ago }, at) => ago - (own[at - 1]?.ago ?? -Infinity) >= TIMES.apart),
  );
}

/** Three in one window would have locked it, and two lately show a client that is still trying. */
const recurs = (own: Failure[]): boolean =>
  own.some(({ ago }, at) => (own[at + 2]?.ago ?? Infinity) - ago <= TIMES.window) ||
  (own[1]?.ago ?? Infinity) <= TIMES.window / 2;

export const nobodyLockedOut: Prerequisite = async ({ tests }, view) => {
  const isCounting = linesIn(view.files, /^\/etc\/pam\.d\//).some(({ line }) => /pam_(?:faillock|tally2)/.test(line));
  if (isCounting || !subjectOf(tests).includes('faillock')) return undefined;
  let failures = await failuresOf(view, 0);
  const latest = Math.min(...failures.map(([first]) => first?.ago ?? Infinity));
  if (!failures.some(recurs) && latest < TIMES.watched) failures = await failuresOf(view, TIMES.watched - latest);
  const victims = failures.filter(recurs).map(([first]) => `${first?.user} (by ${first?.service})`);
  if (victims.length === 0) return undefined;
  return waitFor(
    'lock-out',
    `Something keeps giving a wrong password for these accounts, so a lock-out would shut them out: ${someOf(victims, 10)}.`,
    'Find that client in the logs, and mend or block it. The rule goes on once a day has passed without it.',
  );
};

/** By default the failures are counted in /run. SELinux wants a label for any other place, for which RHEL has rules. */
export const lockForgotten: LooseEnds = ({ effects }, { files }) => {
  const isForGood = effects.some(({ diff }) =>
    addedLines(diff).some((line) => /^unlock_time\s*=\s*(?:0|never)$/.test(line)),
  );
  const hasPlace = linesIn(files, /^\/etc\/(?:security\/faillock\.conf|pam\.d\/)/).some(({ line }) =>
    /(?:^|faillock.* )dir\s*=\s*(?!\/(?:var\/)?run)\//.test(line),
  );
  if (!isForGood || hasPlace || files.file('/etc/selinux/config')) return Promise.resolve([]);
  return Promise.resolve([
    {
      text: 'a reboot would lift every lock, since the failures are counted in /run',
      paths: [SETTINGS],
      cure: [{ step: 'set_line', path: SETTINGS, line: 'dir = /var/lib/faillock' }],
    },
  ]);
};
