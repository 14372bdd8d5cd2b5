import fc from 'fast-check';
import { expect, it } from 'vitest';
import { editText, whyUnsafe } from '../../../../../skills/stig/fix/steps/edit.js';
import { admits } from '../../../../../skills/stig/subsystems/pam/flow.js';
import { stackOf } from '../../../../../skills/stig/subsystems/pam/stack.js';
import { LINES, SERVERS, remove, set, textsOf } from './stacks.js';

const [PREAUTH, AUTHFAIL, AUTHSUCC] = LINES;
const ORDINARY = ['the account is not locked', 'pam_nologin.so', 'pam_localuser.so', 'pam_wheel.so', 'pam_oath.so'];

function edited(texts, steps) {
  return steps.reduce((all, step) => new Map(all).set(step.path, editText(all.get(step.path), step)), texts);
}

const getsIn = (texts, service, ...right) =>
  admits(stackOf(`/etc/pam.d/${service}`, 'auth', texts), new Set([...ORDINARY, ...right]));

it.each([
  [AUTHSUCC, AUTHFAIL],
  [AUTHFAIL, AUTHSUCC],
])('places %s and then %s after a sufficient pam_unix so that only the right password gets in', (...lines) => {
  const texts = textsOf({ 'common-auth': SERVERS['hand-edited']['common-auth'] });
  const steps = [PREAUTH, ...lines].map((line) => set(line));
  const after = edited(texts, steps);
  expect(whyUnsafe(steps, texts)).toBeUndefined();
  expect([getsIn(after, 'common-auth'), getsIn(after, 'common-auth', 'pam_unix.so')]).toEqual([false, true]);
});

it.each([
  ['hand-edited', [set(AUTHSUCC)], /would accept a wrong password/],
  ['Debian', [remove('auth requisite pam_deny.so')], /would accept a wrong password/],
  ['Debian', [set('auth required pam_pkcs11.so')], /would refuse a right password/],
  ['Debian', [set('auth required pam_unix.so')], /would refuse a right password/],
  ['RHEL', [remove('auth required pam_oath.so', 'sshd')], /sshd would no longer require this: pam_oath/],
  ['hand-edited', [remove('auth required pam_wheel.so', 'su')], /no longer require this: pam_wheel/],
  // sshd's jump counts the lines of the file that it includes.
  ['hand-edited', [set(PREAUTH)], /auth stack of \/etc\/pam.d\/sshd would refuse a right password/],
])('refuses on the %s server %j', (server, steps, why) => {
  expect(whyUnsafe(steps, textsOf(SERVERS[server]))).toMatch(why);
});

it.each(['Debian', 'RHEL'])('lets lock-out, a delay and smart cards be added on %s', (server) => {
  const steps = [PREAUTH, AUTHFAIL, 'auth required pam_faildelay.so delay=4', 'auth sufficient pam_pkcs11.so'];
  const card = server === 'Debian' ? steps.with(3, 'auth [success=9 default=ignore] pam_pkcs11.so') : steps;
  expect(
    whyUnsafe(
      card.map((line) => set(line)),
      textsOf(SERVERS[server]),
    ),
  ).toBeUndefined();
});

it.each(Object.keys(SERVERS))('accepts no edit on the %s server that changes which password gets in', (server) => {
  const step = fc
    .tuple(
      fc.constantFrom(set, set, remove),
      fc.constantFrom(...LINES),
      fc.constantFrom('common-auth', 'common-auth', 'sshd'),
    )
    .map(([make, line, name]) => make(line, name));
  const texts = textsOf(SERVERS[server]);
  const verdicts = { accepted: 0, refused: 0 };
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), (steps) => {
    if (whyUnsafe(steps, texts)) return void verdicts.refused++;
    verdicts.accepted++;
    const after = edited(texts, steps);
    for (const service of ['su', 'sshd']) {
      expect([getsIn(after, service), getsIn(after, service, 'pam_unix.so')]).toEqual([false, true]);
    }
  });
  fc.assert(property, { seed: 12, numRuns: 300 });
  expect(Math.min(verdicts.accepted, verdicts.refused)).toBeGreaterThan(30);
});
