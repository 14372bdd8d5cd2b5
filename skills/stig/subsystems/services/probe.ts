import { linesOf } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Gap, type Probe, NoAnswer, evidenceLines, namesTested, satisfied } from '../evidence.js';
import { assigned } from '../lines.js';
import { LOCAL_UNIT, isLooping, unitsOf } from './units.js';

function activeUnits(tests: TestView[]): string[] {
  return satisfied(tests)
    .flatMap((test) => test.items)
    .filter((item) => item.property?.[0] === 'ActiveState' && item.value?.[0] === 'active')
    .flatMap((item) => item.unit ?? []);
}

/** A service that keeps crashing is active for a moment each time, and a mask counts once systemd has read it. */
export const unitStates: Probe = async (tests, view) => {
  const masked = namesTested(satisfied(tests), ['symlink'], 'filepath')
    .filter((path) => view.files.file(path)?.link === '/dev/null')
    .flatMap((path) => LOCAL_UNIT.exec(path)?.[1] ?? []);
  const names = [...masked, ...new Set(activeUnits(tests))];
  if (names.length === 0) return undefined;
  const units = await unitsOf(view, names);
  const listening = units.flatMap(({ ActiveState, Triggers }) => (ActiveState === 'active' ? Triggers : []));
  const gaps = units.flatMap((unit, at): Gap[] => {
    const { Id, LoadState, ActiveState, SubState } = unit;
    if (at < masked.length)
      return LoadState === 'masked'
        ? []
        : [{ text: `systemd has ${Id} as ${LoadState}, not masked`, untilReboot: true }];
    // A service such as pcscd ends when it is idle, and its socket starts it again.
    if (ActiveState === 'inactive' && listening.includes(Id)) return [];
    return isLooping(unit) || /^(?:failed|inactive)$/.test(ActiveState)
      ? [{ text: `${Id} does not stay up: it is ${SubState}` }]
      : [];
  });
  return { asked: 'systemctl show', gaps };
};

const SETTINGS = /^\/etc\/(systemd\/\w+\.conf)(?:\.d\/[^/]+)?$/;

/** systemd and its helpers also read drop-ins in /usr/lib and /run, and take the last value. */
export const managerSettings: Probe = async (tests, view, demand) => {
  const settings = evidenceLines(tests, SETTINGS, view).filter(({ line }) => assigned(line));
  const gaps: Gap[] = [];
  for (const { path, line } of settings) {
    const read = linesOf(await view.ask('systemd-analyze cat-config -- "$1"', SETTINGS.exec(path)?.[1] ?? ''));
    const at = read.findLastIndex((one) => assigned(one) === assigned(line));
    const last = read[at];
    if (!last) throw new NoAnswer(`systemd-analyze does not show ${path}: ${read[0]}`);
    if (!demand.wouldFail({ files: { [path]: { text: view.files.text(path)?.replaceAll(line, () => last) } } }))
      continue;
    const file = read.findLast((one, index) => index < at && one.startsWith('# /'))?.slice(2) ?? path;
    gaps.push({ text: `"${last}" in ${file} overrides "${line}"`, paths: [file] });
  }
  return settings.length > 0 ? { asked: 'systemd-analyze', gaps } : undefined;
};

/** For a unit that only loads a configuration, and is "active" even when that configuration turns the service off. */
export function unitWorks(unit: string, command: string, working: RegExp, cure?: Step[]): Probe {
  return async (tests, view) => {
    if (!activeUnits(tests).includes(`${unit}.service`)) return undefined;
    const answer = await view.ask(command);
    const text = `${unit}.service is active, but \`${command}\` says "${answer.trim().split('\n')[0]}"`;
    return { asked: command, gaps: working.test(answer) ? [] : [{ text, cure }] };
  };
}
