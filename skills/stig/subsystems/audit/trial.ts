import { linesOf, script } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import { type Gap, type Probe, type View, askParts, evidenceLines, linesIn } from '../evidence.js';
import { daemonSetting } from './settings.js';
import { OURS } from './generated.js';
import { type AuditRule, FILES, moveFirst, parseAuditRule } from './probe.js';

const EVENTS = script(import.meta.url, 'events.sh');
const APART = 'exec unshare -m bash -c "$1" events "${@:2}"';
/** Each of these fails, and does nothing, when its first argument is -1. */
const HARMLESS =
  /^(?:[fl]?ch(?:mod|own)(?:at)?|[fl]?(?:set|remove)xattr|(?:unlink|rename|open)(?:at)?|rmdir|creat|f?truncate|(?:f?init|delete)_module|execve)$/;
const WORDS: Record<string, string> = { write: 'a write to', run: 'running', call: 'the system call' };
/** The conditions that every event which root causes in a person's login meets. */
const MET = /^(?:always,exit|arch=b64|auid!=-1|auid>=\d+|e?[ug]id=0|path=.*|perm=.*)$/;

/** The events that a rule must record, of those that can be caused without harm. */
function eventsFor(rule: AuditRule | undefined): string[] {
  const conditions = rule?.conditions.split(' ') ?? [];
  if (!rule || !conditions.includes('always,exit') || !conditions.every((one) => MET.test(one))) return [];
  const [path, perm = ''] = ['path=', 'perm='].map((name) => conditions.find((one) => one.startsWith(name))?.slice(5));
  if (!path) return rule.syscalls.filter((name) => HARMLESS.test(name)).map((name) => `call:${name}`);
  // A watch names no system call, or else those that its rights stand for.
  const takes = (name: string): boolean => rule.syscalls.length === 0 || rule.syscalls.includes(name);
  if (perm.includes('w') && takes('openat')) return [`write:${path}`];
  return perm.includes('x') && takes('execve') ? [`run:${path}`] : [];
}

/** A watch on a link sees nothing of the program that it leads to, as /usr/sbin/reboot leads to systemctl. */
async function cureFor(line: string, event: string, view: View): Promise<Step[] | undefined> {
  const path = /^(?:run|write):(.*)/.exec(event)?.[1];
  const target = path && (await view.ask('if [[ -L $1 ]]; then realpath -- "$1"; else echo none; fi', path));
  if (!path || !target?.startsWith('/')) return moveFirst(view, line);
  return [{ step: 'set_line', path: OURS, line: line.replace(path, () => target) }];
}

export const eventRecorded: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, FILES, view).map(({ line }) => line);
  if (lines.every((line) => eventsFor(parseAuditRule(line)).length === 0)) return undefined;
  // The events of all rules are caused together, once for a whole grading. The kernel's own list may spell a rule otherwise.
  const all = new Set(linesIn(view.files, FILES).flatMap(({ line }) => eventsFor(parseAuditRule(line))));
  const log = daemonSetting(view.files, 'log_file') ?? '/var/log/audit/audit.log';
  const part = await askParts(view, APART, EVENTS, log, ...all);
  const [outcomes, login] = [linesOf(part('events')), Number(part('login'))];
  const gaps: Gap[] = [];
  let tried = false;
  for (const line of lines) {
    // Such a rule is not meant to record a login as root, or a process that nobody logged in to.
    const least = /auid>=(\d+)/.exec(line)?.[1];
    if (line.includes('auid') && (login < Number(least ?? 0) || login === 2 ** 32 - 1)) continue;
    for (const event of eventsFor(parseAuditRule(line))) {
      tried ||= outcomes.some((outcome) => outcome.endsWith(` ${event}`));
      if (!outcomes.includes(`missed ${event}`)) continue;
      const what = event.replace(/^(\w+):/, (_, kind: string) => `${WORDS[kind]} `);
      gaps.push({
        text: `${what} was not recorded, though "${line}" is loaded`,
        cure: await cureFor(line, event, view),
      });
    }
  }
  return tried ? { asked: 'an audited event', gaps } : undefined;
};
