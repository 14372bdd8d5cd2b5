/** `status --all` and `decide`: the commands that take in every target. */
import { Argument, type Command } from 'commander';
import { existsSync } from 'node:fs';
import { type Config, chooseTarget } from '../config.js';
import { messageOf } from '../errors.js';
import { type Decision, type Fleet, type FleetRow, type Member, fleetOf } from '../fleet/fleet.js';
import { CHOICES, type Choice } from '../fleet/waits.js';
import { isAlive, readHeartbeat } from '../loop/heartbeat.js';
import { count, oneLine } from '../support/text.js';
import { type Reporting, reporting } from './flags.js';
import type { GlobalOptions, Host } from './host.js';
import { columns, indent, report } from './output.js';
import { operator, shelfOf } from './parts.js';
import { builtInSkills, locateSkill } from './skills.js';
import { type Target, openTarget } from './target.js';
import { clockTime, someOf } from '../support/words.js';

const MOST_DECISIONS = 12;

/** By id: each target with its own skill, and as `NAME:SKILL` with any other that `run --skill` has left a journal for. */
export async function everyTarget(config: Config, flags: GlobalOptions = {}): Promise<Map<string, Target>> {
  const targets = new Map<string, Target>();
  for (const settings of flags.target === undefined ? config.targets : [chooseTarget(config, flags.target)]) {
    const own = await openTarget(config, settings, flags.skill && locateSkill(flags.skill, '.'));
    targets.set(own.name, own);
    for (const skill of builtInSkills().filter((other) => other !== own.skill)) {
      const other = await openTarget(config, settings, skill);
      if (existsSync(other.journalFile)) targets.set(`${own.name}:${skill}`, other);
    }
  }
  return targets;
}

export async function membersOf(config: Config): Promise<(Member & { home: string })[]> {
  const { Lookout } = await import('../fleet/lookout.js');
  return [...(await everyTarget(config))].map(([name, target]) => {
    const { home, schedule } = target;
    const running = isAlive(home, config.alerts.stale_seconds * 1000);
    const member = { name, home, schedule, running, beat: readHeartbeat(home) };
    const lookout = new Lookout(shelfOf(target));
    try {
      return { ...member, card: lookout.card(Date.now()), problem: lookout.problem };
    } catch (error) {
      return { ...member, problem: messageOf(error) };
    }
  });
}

function cells(row: FleetRow): string[] {
  const { name, outcome, uncounted, openBySeverity, waitsOn, lastRun, nextRun, drifted, alarms } = row;
  const { high, medium, low, unknown } = openBySeverity;
  const minute = (at?: number | null): string => (at ? clockTime(at).slice(0, -3) : '-');
  return [
    name,
    ...[alarms.length, high, medium, low, unknown, uncounted ? null : drifted.length].map((figure) =>
      String(figure ?? '?'),
    ),
    lastRun ? `${minute(lastRun.startedAt)} ${outcome?.replace('_', ' ')}` : (uncounted ?? '-'),
    minute(nextRun),
    someOf(
      waitsOn.map(({ owner, items }) => `${oneLine(owner, 30)} ${items}`),
      3,
    ),
  ];
}

function decisionText({ decision, items, targets, owner, reason, wake, choices, plan }: Decision): string {
  const how = choices.length > 0 ? `stigwright decide ${decision} ${choices.join('|')}` : wake;
  const lines = [`${owner}: ${oneLine(reason, 200)}`, ...(plan ? [indent(plan, '| ')] : []), how];
  return `${someOf(items, 3) || 'The run'}, on ${someOf(targets, 3)}\n${indent(lines.join('\n'))}`;
}

function decisionsText(heading: string, decisions: Decision[]): string[] {
  const more = decisions.length - MOST_DECISIONS;
  const texts = decisions.slice(0, MOST_DECISIONS).map(decisionText);
  return texts.length > 0 ? [heading, ...texts, more > 0 ? `And ${more} more, which --json lists.` : ''] : [];
}

function fleetText({ targets, decisions, approved }: Fleet): string {
  const heads = [
    'TARGET',
    'ALARMS',
    'CAT I',
    'CAT II',
    'CAT III',
    'UNRATED',
    'DRIFT',
    'LAST RUN',
    'NEXT RUN',
    'WAITS ON',
  ];
  const notices = targets.flatMap(({ name, alarms, warnings }) => [
    ...alarms.map((text) => `ALARM ${name}: ${oneLine(text)}`),
    ...warnings.map((text) => `Warning ${name}: ${oneLine(text)}`),
  ]);
  const parts = [
    columns([heads, ...targets.map(cells)]),
    notices.join('\n'),
    ...decisionsText(`${count(decisions.length, 'wait')} that several targets share:`, decisions),
    ...decisionsText(`${count(approved.length, 'approval')} that can still be withdrawn:`, approved),
  ];
  return parts.filter(Boolean).join('\n\n');
}

export async function reportFleet(config: Config, options: Reporting): Promise<void> {
  report(options, fleetOf(await membersOf(config), config.alerts, Date.now()), fleetText);
}

export function registerDecide(program: Command, host: Host): void {
  reporting(program, 'decide <decision>', 'settle a wait that `status --all` lists, on every target that shares it')
    .addArgument(new Argument('<choice>').choices(CHOICES))
    .option('--reason <text>', 'with reject: what the model reads before it drafts the next plan')
    .action(async (decision: string, choice: Choice, options: Reporting & { reason?: string }) => {
      const { decideOnce } = await import('../fleet/decide.js');
      const ruling = { decision, choice, reason: options.reason };
      const targets = decideOnce(await membersOf(await host.config()), ruling, operator());
      report(options, { targets }, () => `Decided for ${count(targets.length, 'target')}: ${targets.join(', ')}`);
    });
}
