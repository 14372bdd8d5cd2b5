import {
  type Try,
  PASSWORD,
  STRONG,
  UNLOCK,
  admit,
  changePassword,
  login,
  tryOut,
  wrongLogin,
} from '../scratch/scratch.js';
import { type Gap, type Probe, type View, linesIn, subjectOf } from '../evidence.js';
import { SPARE_CRON, withoutNullok } from './cures.js';
import { cronService, loginServices, modulesOf } from './stack.js';

const MOST_FAILURES = 10;

/** A number that a module reads from its file, unless an argument overrides it. */
function settingOf(view: View, name: string, [service, type]: [string, string], key: string): number | undefined {
  const inFile = linesIn(view.files, new RegExp(`^/etc/security/${name}\\.conf`)).map(({ line }) => line);
  const args = modulesOf(view.files, service, type).flatMap(({ module, args }) => (module.includes(name) ? args : []));
  const found = [...inFile, ...args].map((one) => one.split(/\s*=\s*/)).findLast(([first]) => first === key);
  return found && parseInt(found[1] ?? '');
}

export const emptyPassword: Probe = async (tests, view) => {
  const services = /nullok/.test(subjectOf(tests)) ? loginServices(view.files) : [];
  if (services.length === 0) return undefined;
  const tried = await tryOut(
    view,
    services.map((service) => login(service, '', 'empty')),
  );
  const gaps = services
    .filter((_, at) => tried[at]?.ok)
    .map((service) => ({
      text: `the PAM stack of ${service} lets in an account with an empty password`,
      cure: withoutNullok(view.files),
    }));
  return { asked: 'a login with an empty password', gaps };
};

/** Undefined where the service takes no plain password from a new account, so that a refusal would show nothing. */
async function lockGaps(view: View, service: string, as: 'user' | 'root'): Promise<Gap[] | undefined> {
  const failures = settingOf(view, 'faillock', [service, 'auth'], 'deny') || 3;
  if (failures > MOST_FAILURES) return undefined;
  const right = login(service, PASSWORD, as);
  const cron = cronService(view.files);
  const job: Try[] = cron ? [admit(cron, `stigwright-${as}`), right] : [];
  const steps = [right, UNLOCK, ...Array<Try>(failures).fill(wrongLogin(service, as)), right, ...job];
  const [before, , ...rest] = (await tryOut(view, steps)).map(({ ok }) => ok);
  const [locked, , afterJob] = rest.slice(failures);
  if (rest.slice(0, failures).includes(true)) return [{ text: `the PAM stack of ${service} accepts a wrong password` }];
  if (!before) return undefined;
  if (locked) return [{ text: `after ${failures} failures, the PAM stack of ${service} still lets the account in` }];
  return afterJob ? [{ text: "a locked account's next cron job unlocks it", cure: [SPARE_CRON] }] : [];
}

export const lockOut: Probe = async (tests, view) => {
  const subject = subjectOf(tests);
  if (!subject.includes('faillock') || !/(?<!pam_)deny|fail_interval|unlock_time/.test(subject)) return undefined;
  const as = subject.includes('even_deny_root') ? 'root' : 'user';
  const found: Gap[][] = [];
  for (const service of loginServices(view.files)) {
    const gaps = await lockGaps(view, service, as);
    if (gaps) found.push(gaps);
  }
  return found.length > 0 ? { asked: 'failed logins to a scratch account', gaps: found.flat() } : undefined;
};

/** For each setting, a password that breaks it and no other, and how. */
const WEAK: Record<string, (value: number) => [password: string, fault: string]> = {
  minlen: (least) => [STRONG.slice(0, least - 1), `of ${Math.min(least - 1, STRONG.length)} characters`],
  dcredit: () => [STRONG.replace(/\d/g, ''), 'with no digit'],
  ucredit: () => [STRONG.toLowerCase(), 'with no capital letter'],
  lcredit: () => [STRONG.toUpperCase(), 'with no small letter'],
  ocredit: () => [STRONG.replace(/[\W_]/g, ''), 'of letters and digits alone'],
  minclass: () => [STRONG.replace(/[^A-Za-z]/g, ''), 'of letters alone'],
  maxrepeat: (most) => [STRONG + 'k'.repeat(most + 1), `with one character ${most + 1} times in a row`],
  difok: (least) => [PASSWORD.slice(0, 1 - least) + '~_*.:,?/()'.slice(0, least - 1), 'that is nearly the old one'],
};

export const passwordQuality: Probe = async (tests, view) => {
  const subject = subjectOf(tests);
  if (!subject.includes('pwquality')) return undefined;
  const [key = '', weaken] = Object.entries(WEAK).find(([name]) => subject.includes(name)) ?? [];
  const value = settingOf(view, 'pwquality', ['passwd', 'password'], key);
  const [weak, fault] = weaken && value ? weaken(value) : ['password', 'that is a common word'];
  // Apart, so that the strong one is tried once for all rules.
  const [[strong], [refused]] = [
    await tryOut(view, [changePassword(STRONG)]),
    await tryOut(view, [changePassword(weak)]),
  ];
  const gaps = [
    ...(strong?.ok ? [] : [{ text: `passwd refuses a strong password: ${strong?.said}` }]),
    ...(refused?.ok ? [{ text: `passwd takes a password ${fault}` }] : []),
  ];
  return { asked: 'a weak and a strong new password', gaps };
};
