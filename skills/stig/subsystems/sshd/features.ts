/** What sshd can be told not to do, with what shows that somebody relies on it. */
import { someOf } from '../../../../appliance/sdk.js';
import { linesOf } from '../../host/ssh/scripts.js';
import { everyAccount } from '../accounts/directory.js';
import { useOf } from '../accounts/logins.js';
import { type View, linesIn } from '../evidence.js';
import type { Guard } from '../subsystem.js';
import { settingsFor, valueIn } from './probe.js';

type Users = (view: View) => Promise<string[]>;

const withKeyOption =
  (option: RegExp): Users =>
  async (view) =>
    (await everyAccount(view))
      .filter(({ home }) =>
        linesOf(view.files.text(`${home}/.ssh/authorized_keys`) ?? '').some((line) => option.test(line)),
      )
      .map(({ name }) => name);

const byMethod =
  (method: RegExp): Users =>
  async (view) =>
    (await useOf(view)).logins.filter((login) => method.test(login.method)).map(({ user }) => user);

const withVariables: Users = async (view) => [
  ...(await withKeyOption(/^[^#]*\benvironment="/)(view)),
  ...linesIn(view.files, /\/\.ssh\/environment$/).map(({ path }) => path.split('/').at(-3) ?? ''),
];

/** sshd writes this file at each login that forwards X11. */
const withDisplay: Users = async ({ server }) =>
  linesOf(await server.ask("find /root /home -maxdepth 2 -name .Xauthority -mtime -35 -printf '%u\\n'; echo .")).slice(
    0,
    -1,
  );

const FEATURES: [setting: string, users: Users, what: string][] = [
  ['permituserenvironment', withVariables, 'get the variables that their keys or ~/.ssh/environment set'],
  ['x11forwarding', withDisplay, 'forward X11, as they have in the last five weeks'],
  ['allowtcpforwarding', withKeyOption(/^[^#]*\bpermit(?:open|listen)="/), 'forward the ports that their keys name'],
  ['permittunnel', withKeyOption(/^[^#]*\btunnel="/), 'open the tunnels that their keys name'],
  ['permitemptypasswords', byMethod(/^none/), 'log in without a password, as they do'],
  ['passwordauthentication', byMethod(/^password/), 'log in by password, as they do'],
  ['gssapiauthentication', byMethod(/^gssapi/), 'log in by Kerberos ticket, as they do'],
  ['hostbasedauthentication', byMethod(/^hostbased/), "log in by their host's key, as they do"],
];

export const featuresInUse: Guard = {
  name: 'SSH features',
  when: /^file:\/etc\/ssh\//,
  async learn(first) {
    const isOn = async (view: View, setting: string, user: string): Promise<boolean> =>
      (valueIn(await settingsFor(view, user), setting) ?? 'no') !== 'no';
    const uses: { setting: string; user: string; what: string }[] = [];
    for (const [setting, users, what] of FEATURES)
      for (const user of [...new Set(await users(first))].slice(0, 10))
        if (await isOn(first, setting, user)) uses.push({ setting, user, what });
    return async (view) => {
      const lost = new Map<string, string[]>();
      for (const { setting, user, what } of uses)
        if (!(await isOn(view, setting, user))) lost.set(what, [...(lost.get(what) ?? []), user]);
      return [...lost].map(([what, users]) => ({
        text: `These accounts can no longer ${what}: ${someOf(users, 5)}.`,
        choices: 'Give them another way, or waive the rule.',
      }));
    };
  },
};
