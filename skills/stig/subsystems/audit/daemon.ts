/** Whether auditd can do what its configuration tells it to. */
import { linesOf } from '../../host/ssh/scripts.js';
import { type Gap, type Probe, evidenceLines, subjectOf } from '../evidence.js';
import { keyword } from '../lines.js';
import { type Prerequisite, waitFor } from '../subsystem.js';
import { pluginGaps, pluginOf } from './plugins.js';
import { CONFIGURATION, canRun, daemonSetting, valueOf } from './settings.js';

/** auditd runs this very path. */
const MAILER = '/usr/lib/sendmail';

/** The program that a setting makes auditd run. */
function programOf(key: string, value: string): string | undefined {
  return key === 'action_mail_acct' || /^email$/i.test(value) ? MAILER : /^exec\s+(\/\S+)/i.exec(value)?.[1];
}

export const daemonActions: Probe = async (tests, view) => {
  const settings = tests.some(({ type }) => type === 'file') ? [] : evidenceLines(tests, CONFIGURATION, view);
  if (settings.length === 0) return undefined;
  const gaps: Gap[] = [];
  if (!linesOf(await view.ask('auditctl -s')).some((line) => /^pid [1-9]/.test(line)))
    gaps.push({ text: 'auditd does not run', cure: [{ step: 'service', name: 'auditd', state: 'enabled' }] });
  for (const { path, line } of settings) {
    const [key, value] = [keyword(line), valueOf(line)];
    const last = daemonSetting(view.files, key, path);
    if (last !== value) gaps.push({ text: `a later line of ${path} sets ${key} to ${last}`, paths: [path] });
    const program = programOf(key, value);
    if (program && !(await canRun(view, program)))
      gaps.push({ text: `"${line}" needs ${program}, which is not installed` });
  }
  for (const plugin of new Set(settings.flatMap((one) => pluginOf(one) ?? [])))
    gaps.push(...(await pluginGaps(view, plugin)));
  return { asked: "auditd's status and programs", gaps };
};

export const mailerInstalled: Prerequisite = async ({ tests }, view) => {
  const subject = subjectOf(tests);
  const actions = tests.flatMap((test) => test.states.flat()).flatMap(({ values }) => values);
  const mails =
    subject.includes('action_mail_acct') ||
    (actions.length > 0 && actions.every((value) => /^(?:\(\?i\))?\W*email\W*$/i.test(value)));
  if (!subject.includes('auditd.conf') || !mails || (await canRun(view, MAILER))) return undefined;
  return waitFor(
    'mailer',
    `auditd is to send mail, and the guest has no ${MAILER}, so nobody would get the warning.`,
    "Install a mailer that reaches the site's relay. Or tailor the action to one that needs none, or record a waiver.",
  );
};
