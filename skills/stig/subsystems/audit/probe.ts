import { linesOf } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import { type Gap, type Probe, type View, NoAnswer, evidenceLines, linesIn } from '../evidence.js';

export const FILES = /^\/etc\/audit\/(?:audit\.rules|rules\.d\/[^/]+\.rules)$/;
const RULES = /^\/etc\/audit\/rules\.d\/[^/]+\.rules$/;
/** augenrules joins the files in the order of their names. */
const FIRST = '/etc/audit/rules.d/0-0-first.rules';
const LOCK = /^-e\s+2/;

export interface AuditRule {
  /** The list, the action and every condition, in one spelling and order. The key is only a label. */
  conditions: string;
  syscalls: string[];
}

function canonical(condition: string): string {
  const [, field = '', operator = '', value = ''] = /^(\w+)(\W+?)([\w/-].*)$/.exec(condition) ?? [];
  if (field === 'perm') return `perm=${[...value].sort().join('')}`;
  if (field === 'dir' || field === 'path') return `path${operator}${value.replace(/(.)\/+$/, '$1')}`;
  if (field === 'arch') return `arch=${{ x86_64: 'b64', i386: 'b32', i686: 'b32' }[value] ?? value}`;
  if (/^a\d$/.test(field)) return `${field}${operator}${Number(value)}`;
  if (field.endsWith('id'))
    return `${field}${operator}${{ unset: '-1', '4294967295': '-1', root: '0' }[value] ?? value}`;
  return condition;
}

/** The kernel prints a rule in other words than it was given in. */
export function parseAuditRule(line: string): AuditRule | undefined {
  const conditions = new Set<string>();
  const syscalls: string[] = [];
  for (const [, option, value = ''] of line.matchAll(/(?:^|\s)-([aAwpSFC])\s*(\S+)/g)) {
    if (option === 'a' || option === 'A') conditions.add(value.split(',').sort().join());
    else if (option === 'w') conditions.add('always,exit').add(canonical(`path=${value}`));
    else if (option === 'p') conditions.add(canonical(`perm=${value}`));
    else if (option === 'S') syscalls.push(...value.split(',').filter((name) => name !== 'all'));
    else if (option === 'C') conditions.add(value.split(/(!?=)/).sort().join(' '));
    else if (!value.startsWith('key=')) conditions.add(canonical(value));
  }
  if (/^-w(?!.*\s-p)/.test(line)) conditions.add('perm=arwx');
  return /^-[aAw]/.test(line) ? { conditions: [...conditions].sort().join(' '), syscalls } : undefined;
}

function covers(loaded: AuditRule, wanted: AuditRule): boolean {
  return loaded.conditions === wanted.conditions && wanted.syscalls.every((name) => loaded.syscalls.includes(name));
}

/** The kernel's audit status and rules, as auditctl prints them. */
async function loaded(view: View): Promise<string[]> {
  const answer = await view.ask('auditctl -s; auditctl -l');
  if (!/^enabled \d/m.test(answer)) throw new NoAnswer(`auditctl says: ${answer.slice(0, 300)}`);
  return linesOf(answer);
}

/** The first rule that fits an event decides, so this puts a rule before every `never`. */
export function moveFirst(view: View, line: string): Step[] {
  const places = linesIn(view.files, RULES).filter((one) => one.line === line && one.path !== FIRST);
  if (places.length === 0) return [];
  return [
    ...places.map(({ path }): Step => ({ step: 'remove_line', path, line })),
    { step: 'set_line', path: FIRST, line },
  ];
}

/** Whether the `never` rule takes every event of some system call that the other is meant to record. */
function shadows(never: AuditRule, wanted: AuditRule): boolean {
  const [list, ...narrowing] = never.conditions
    .split(' ')
    .sort((a, b) => Number(b.includes(',')) - Number(a.includes(',')));
  const has = wanted.conditions.split(' ');
  const fits = (one: string): boolean =>
    has.includes(one) || (one.startsWith('path=') && has.some((own) => own.startsWith(`${one}/`)));
  const overlap = never.syscalls.length === 0 || wanted.syscalls.some((name) => never.syscalls.includes(name));
  return list === 'exit,never' && narrowing.every(fits) && overlap;
}

/** Loading stops at the first rule that the kernel rejects, and nothing loads after `-e 2`. */
export const loadedRules: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, FILES, view).map(({ line }) => line);
  if (!lines.some((line) => parseAuditRule(line) ?? LOCK.test(line))) return undefined;
  const listed = await loaded(view);
  const rules = listed.map(parseAuditRule);
  const onDisk = linesIn(view.files, RULES);
  const untilReboot = listed.includes('enabled 2') || onDisk.some(({ line }) => LOCK.test(line));
  const gaps = lines.flatMap((line): Gap[] => {
    const wanted = parseAuditRule(line);
    const at = rules.findIndex((rule) => rule && wanted && covers(rule, wanted));
    if (wanted ? at < 0 : LOCK.test(line) && !listed.includes('enabled 2')) {
      return [{ text: `auditctl does not list "${line}": it is on disk, but not in the kernel`, untilReboot }];
    }
    const never = listed.find((_, index) => index < at && wanted && rules[index] && shadows(rules[index], wanted));
    if (!never) return [];
    const cure = moveFirst(view, line);
    return [
      {
        text: `"${never}" comes first, so "${line}" records nothing`,
        cure,
        untilReboot: untilReboot && cure.length === 0,
      },
    ];
  });
  const noTask = onDisk.filter(({ line }) => parseAuditRule(line)?.conditions === 'never,task');
  const silenced = listed
    .filter((line) => /^enabled 0$|^-a never,task$/.test(line))
    .map((line) => ({
      text: `auditctl says "${line}", so no rule records anything`,
      cure: noTask.map((one): Step => ({ step: 'remove_line', ...one })),
    }));
  return { asked: 'auditctl -l', gaps: [...gaps, ...silenced] };
};
