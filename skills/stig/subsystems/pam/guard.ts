import { type Try, PASSWORD, STRONG, UNLOCK, changePassword, login, tryOut, wrongLogin } from '../scratch/scratch.js';
import { type Files, textsOf } from '../evidence.js';
import type { Guard } from '../subsystem.js';
import { unsafeStacks } from './flow.js';
import { managedFiles } from './managed.js';
import { loginServices, pamTexts } from './stack.js';

const managed = (files: Files): string[] => managedFiles(textsOf(files, /^\/etc\/pam\.d\/common-|^\/var\/lib\/pam\//));

/** Each step, how it must not come to end, and what that would mean. */
function stepsFor(services: string[]): [Try, bad: boolean | undefined, meaning: string][] {
  const logins = services.flatMap((service): [Try, boolean | undefined, string][] => [
    [login(service, PASSWORD), false, `${service} refuses a right password`],
    [wrongLogin(service), true, `${service} accepts a wrong password`],
    [wrongLogin(service, 'root'), true, `${service} accepts a wrong password for root`],
    [login(service, '', 'empty'), true, `${service} accepts an empty password`],
    [UNLOCK, undefined, ''],
  ]);
  return [...logins, [changePassword(STRONG), false, 'nobody can change a password']];
}

/** Passwords go on working, and authentication never gets weaker. */
export const authentication: Guard = {
  name: 'authentication',
  when: /^file:(?:\/etc\/(?:pam\.|security\/|nsswitch|authselect|sssd)|\/var\/lib\/pam|.*\/security\/pam_)|^package:/,
  async learn(first) {
    const [stacks, inCharge] = [pamTexts(first.files), managed(first.files)];
    const services = loginServices(first.files);
    const before = await tryOut(
      first,
      stepsFor(services).map(([step]) => step),
    );
    const endedBefore = new Map(stepsFor(services).map(([, , meaning], at) => [meaning, before[at]?.ok]));

    return async (view) => {
      // A service that checked passwords as the first one did, and now has a way of its own, is held to the first.
      const all = [...new Set([...services, ...loginServices(view.files)])];
      const steps = stepsFor(all);
      const now = await tryOut(
        view,
        steps.map(([step]) => step),
      );
      const worse = steps.flatMap(([, bad, meaning], at) => {
        const earlier = endedBefore.get(meaning) ?? endedBefore.get(meaning.replace(/^\S+/, services[0] ?? ''));
        const said = bad ? '' : `: ${now[at]?.said.replace(/\s+/g, ' ')}`;
        return now[at]?.ok === bad && earlier === !bad
          ? { text: `Tried on a scratch account, ${meaning}${said}.`, grave: !meaning.includes('empty') }
          : [];
      });
      const weaker = unsafeStacks(stacks, pamTexts(view.files), [...stacks.keys()]);
      const given = inCharge.filter((path) => !managed(view.files).includes(path));
      const lost = given.map(
        (path) =>
          `pam-auth-update would give up ${path}, or undo the change: a line in its part of the file is not its own.`,
      );
      return [...worse, ...[...(weaker ? [weaker] : []), ...lost].map((text) => ({ text }))];
    };
  },
};
