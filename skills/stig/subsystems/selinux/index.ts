import type { Effect } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Gap, type Probe, askParts, evidenceLines, scriptStep, subjectOf } from '../evidence.js';
import { addedLines, assigned } from '../lines.js';
import { type Prerequisite, type Remedy, type Subsystem, waitFor } from '../subsystem.js';

const STATUS = script(import.meta.url, 'status.sh');
const CONFIG = '/etc/selinux/config';

const wantsEnforcing = (tests: TestView[]): boolean => /\/etc\/selinux[^]*\benforcing\b/.test(subjectOf(tests));

const modeInEffect: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, /^\/etc\/selinux\/config$/, view);
  if (lines.length === 0) return undefined;
  const part = await askParts(view, STATUS);
  const overriding = linesOf(part('arguments')).join(' ');
  const gaps = lines.flatMap(({ line }): Gap[] => {
    const [key, value = ''] = line.split(/\s*=\s*/);
    const running = part(key === 'SELINUX' ? 'mode' : 'policy').toLowerCase();
    if (running === value.toLowerCase()) return [];
    const text = `SELinux is ${running || 'off'}, though ${CONFIG} has "${line}"`;
    return [overriding ? { text: `${text}: the kernel is booted with ${overriding}` } : { text, untilReboot: true }];
  });
  return { asked: 'getenforce and sestatus', gaps };
};

/** What a permissive system has logged, an enforcing one refuses. Some of that shows only weeks later. */
const readyToEnforce: Prerequisite = async ({ tests }, view) => {
  if (!wantsEnforcing(tests)) return undefined;
  const part = await askParts(view, STATUS);
  const [overriding, denied] = [linesOf(part('arguments')), linesOf(part('denied'))];
  const reasons = [
    part('mode') === 'Disabled' && 'SELinux is off, so the files have no labels that can be trusted.',
    overriding.length > 0 && `The kernel is booted with ${overriding.join(' ')}, which overrides ${CONFIG}.`,
    denied.length > 0 && `The audit log shows that enforcing would refuse things to ${denied.join(', ')}.`,
  ].filter(Boolean);
  if (part('mode') === 'Enforcing' || reasons.length === 0) return undefined;
  return waitFor(
    'selinux',
    reasons.join(' '),
    'Boot in permissive mode with no such argument, relabel (`fixfiles -F onboot`), mend what `ausearch -m avc` shows, and rotate the audit log. Or record a waiver.',
  );
};

/** From permissive, the labels are right already. Enforcing at once lets the health checks judge it. */
const enforceNow: Remedy = (tests) =>
  wantsEnforcing(tests)
    ? [{ step: 'set_line', path: CONFIG, line: 'SELINUX=enforcing' }, scriptStep('setenforce 1')]
    : [];

/** A new label bears only on denials that name its type. */
function mayDeny({ resource, diff }: Effect, said: string): boolean {
  if (!resource.includes('/contexts/files/') || diff === undefined) return true;
  const lines = [...addedLines(diff), ...addedLines(diff, '-')];
  return lines.some((line) => line.match(/:\w+_t\b/g)?.some((type) => said.includes(`${type}:`)));
}

export const selinux: Subsystem = {
  name: 'selinux',
  liveCommands: [/^getenforce/],
  owns: /^file:\/etc\/selinux\//,
  tools: [
    { programs: 'setenforce', changes: /^kernel:selinux$/ },
    { programs: 'semanage', others: 'setsebool semodule', changes: /^kernel:selinux$|^file:\/etc\/selinux\// },
  ],
  facilities: [
    {
      key: 'selinux-policy',
      what: 'an SELinux policy of its own',
      absent: 'systemd-detect-virt -qc',
      neededBy: (tests) => subjectOf(tests).includes('/etc/selinux/config'),
    },
  ],
  state: script(import.meta.url, 'state.sh'),
  rebuilt: /^\/etc\/selinux\/[^/]+\/(?:policy\/policy\.\d+|contexts\/files\/.*\.bin)$/,
  refusals: [[/avc: +denied.*permissive=0/, mayDeny]],
  affects: 'Every confined service',
  turnedOffBy: [
    {
      command: /^setenforce (0|permissive)/i,
      text: /^\s*SELINUX=(disabled|permissive)|\b(selinux|enforcing)=0\b.*"$/m,
    },
  ],
  stages: { access: /selinux/i },
  formats: [{ files: /\/selinux\/config$/, key: assigned }],
  generated: [
    [/^\/etc\/selinux\/\w+\/(?:policy|contexts\/files)\//, 'semanage generates it. Use a shell step with semanage.'],
  ],
  probes: [modeInEffect],
  prerequisites: [readyToEnforce],
  remedies: [enforceNow],
};
