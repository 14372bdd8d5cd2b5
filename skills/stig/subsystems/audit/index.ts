import { subjectOf } from '../evidence.js';
import { script } from '../../host/ssh/scripts.js';
import { keyword, squeeze } from '../lines.js';
import { unitWorks } from '../services/probe.js';
import type { Subsystem } from '../subsystem.js';
import { daemonActions, mailerInstalled } from './daemon.js';
import { inRulesFolder } from './generated.js';
import { loadedRules } from './probe.js';
import { eventRecorded } from './trial.js';

const RULE =
  /^(-[aA] \w+,\w+( -[SFCk] ?\S+)+|-w \/\S*( -p [rwxa]+)?( -k \S+| -F key=\S+)*|-[befr] \d+|-[Dic]|--[\w-]+( \d+)?)$/;

export const audit: Subsystem = {
  name: 'audit',
  liveCommands: [/^auditctl -l/],
  daemons: ['auditd.service'],
  owns: /^file:\/etc\/audit\/rules\.d\/|^kernel:audit$/,
  tools: [
    {
      programs: 'auditctl augenrules',
      others: 'audit auditd audit-rules',
      changes: /^file:\/etc\/audit\/audit\.rules|^kernel:audit$/,
      reads: /^-[ls]$/,
    },
  ],
  // The rules are loaded again from their files.
  state: `list_audit() { auditctl -l 2>/dev/null | grep -v '^No rules'; }; restore_audit() { true; }`,
  facilities: [
    {
      key: 'audit',
      what: "the kernel's auditing",
      // The kernel takes audit rules only from its first namespace.
      absent: 'systemd-detect-virt -qc || [[ ! -e /proc/self/loginuid ]]',
      neededBy: (tests) => /\/etc\/audi(?:t|sp)\/|^audi(?:t|spd)[\w.-]*$/m.test(subjectOf(tests)),
    },
  ],
  affects: 'Whoever stores or reads the audit log, which grows faster',
  dependsOn: /^file:\/etc\/audi(?:t|sp)\/(?:plugins\.d\/|audisp-)|^package:audispd/,
  turnedOffBy: [{ command: /^auditctl .*-e ?0/i, text: /\baudit=0\b.*"$/m, stopped: /^auditd$/ }],
  queries: [['auditctl', /^-[ls]$/]],
  takeOneRule: ['auditctl'],
  stages: { audit: /\/etc\/audit\/rules/, locks: /-e\\s\+2|-e 2|loginuid-immutable/ },
  formats: [
    {
      files: /\/audit\/.*\.rules$/,
      key: (line) => /^\s*(-[befr])\s+\d+\s*$/.exec(line)?.[1],
      end: /^\s*-e\s+2/,
      mode: '0600',
      throughTool: inRulesFolder,
      malformed: (line) => (RULE.test(squeeze(line)) ? undefined : `"${line}" is no audit rule.`),
    },
    { files: /\/audit\//, key: keyword, mode: '0600' },
  ],
  activate: { when: /^file:\/etc\/audit\/rules\.d\/|^kernel:audit$/, script: script(import.meta.url, 'load.sh') },
  probes: [loadedRules, daemonActions, unitWorks('auditd', 'auditctl -s', /^enabled [12]/m)],
  trials: [eventRecorded],
  prerequisites: [mailerInstalled],
};
