import { linesOf } from '../../host/ssh/scripts.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Gap, type Probe, type View, NoAnswer, appended, evidenceLines, subjectOf } from '../evidence.js';
import { keyword } from '../lines.js';
import type { Prerequisite } from '../subsystem.js';
import { withArgument } from './cures.js';
import { blocksOf } from './managed.js';
import { type Entry, modulesOf, parsePam } from './stack.js';

/** The modules that read a file of their own name in /etc/security, and the stack that must call each. */
const READERS: Record<string, [service: string, type: string]> = {
  faillock: ['sshd', 'auth'],
  pwquality: ['passwd', 'password'],
  pwhistory: ['passwd', 'password'],
  limits: ['sshd', 'session'],
};
const SETTINGS = new RegExp(`/etc/security/(${Object.keys(READERS).join('|')})\\.(?:conf|d)`);

async function installedModules(view: View): Promise<string[]> {
  const listed = await view.ask('shopt -s nullglob; echo {/usr,}/lib{,64,/*}/security/pam_*.so');
  if (!listed.includes('pam_unix.so')) throw new NoAnswer("PAM's modules were not found");
  return listed.split(' ').map((path) => path.replace(/.*\//, ''));
}

/** A line counts only if its module is installed and, in a shared file, if a login or `passwd` includes it. */
export const linesRun: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, /^\/etc\/pam\.d\//, view).flatMap(({ path, line }) => {
    const entry = parsePam(line);
    return entry ? { path, line, entry } : [];
  });
  if (lines.length === 0) return undefined;
  const installed = await installedModules(view);
  const isRun = ({ type, module }: Entry): boolean =>
    ['sshd', 'login', 'passwd'].some((service) =>
      modulesOf(view.files, service, type).some((one) => one.module === module),
    );
  const gaps = lines.flatMap(({ path, line, entry }): Gap[] => {
    if (!installed.includes(entry.module)) return [{ text: `${path} calls ${entry.module}, which is not installed` }];
    if (blocksOf(view.files.text(path) ?? '').some((one) => one.block === 'between' && one.line.trim() === line)) {
      return [{ text: `the next pam-auth-update drops "${line}" from ${path}`, paths: [path] }];
    }
    const unused = /\/common-|\/(?:system|password)-auth$/.test(path) && !isRun(entry);
    return unused ? [{ text: `no login runs "${line}", since none includes ${path}`, paths: [path] }] : [];
  });
  return { asked: 'the PAM stacks', gaps };
};

/** A module's own file counts only if the module is called, and an argument in the stack overrides it. */
export const settingsRead: Probe = (tests, view, demand) => {
  const settings = evidenceLines(tests, SETTINGS, view);
  const gaps = settings.flatMap(({ path, line }): Gap[] => {
    const name = SETTINGS.exec(path)?.[1] ?? '';
    const [service = '', type = ''] = READERS[name] ?? [];
    const module = `pam_${name}.so`;
    const calls = modulesOf(view.files, service, type).filter((entry) => entry.module === module);
    if (calls.length === 0)
      return [{ text: `the PAM stack of ${service} does not call ${module}, which reads ${path}` }];
    const named = calls.flatMap(({ args }) => args.flatMap((arg) => /^conf=(.+)/.exec(arg)?.[1] ?? []));
    const other = named.find((file) => file !== path);
    if (other && !linesOf(view.files.text(other) ?? '').includes(line)) {
      const text = `the PAM stack of ${service} calls ${module} with conf=${other}, so it does not read ${path}`;
      return [{ text, cure: [appended(other, line)] }];
    }
    const key = keyword(line);
    const instead = (arg: string): string =>
      view.files.text(path)?.replaceAll(line, () => arg.replace('=', ' = ')) ?? '';
    return calls
      .flatMap(({ args }) => args.filter((arg) => arg.startsWith(`${key}=`)))
      .filter((arg) => demand.wouldFail({ files: { [path]: { text: instead(arg) } } }))
      .map((arg) => ({
        text: `${module} is called with ${arg}, which overrides "${line}" in ${path}`,
        cure: withArgument(view.files, type, module, key),
      }));
  });
  return Promise.resolve(settings.length > 0 ? { asked: 'the PAM stacks', gaps } : undefined);
};

function modulesWanted(tests: TestView[], prose: string): string[] {
  const subject = subjectOf(tests.filter((test) => test.wanted && test.existence !== 'none_exist'));
  const named = subject.includes('/etc/pam.d') ? (subject.match(/\bpam_[a-z\d_]+/g) ?? []) : [];
  // sssd has settings that are named like modules.
  const isModule = (name: string): boolean => prose.includes(name) && `${subject} ${prose}`.includes(`${name}.so`);
  const reader = SETTINGS.exec(subject)?.[1];
  const modules = [...named.filter(isModule), ...(reader ? [`pam_${reader}`] : [])];
  return modules.map((name) => `${name}.so`);
}

/** A stack that calls a missing module fails for everyone. */
export const moduleInstalled: Prerequisite = async ({ tests, prose, fix }, view) => {
  const wanted = modulesWanted(tests, prose);
  if (wanted.length === 0 || /\b(?:apt-get|dnf|yum)\b.* install\b/.test(fix)) return undefined;
  const installed = await installedModules(view);
  const missing = wanted.find((module) => !installed.includes(module));
  if (!missing) return undefined;
  return {
    key: `pam-module:${missing}`,
    state: 'BLOCKED_EXTERNAL',
    owner: 'operator',
    reason: `It needs ${missing}, which is not installed. A stack that called it would fail for everyone.`,
    wake: `The package that holds ${missing} is installed, by its own rule or by hand.`,
  };
};
