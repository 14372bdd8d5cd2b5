/** Plays a plan on the appliance's copies of the files, and asks the check what it would say. */
import { chmod, modeOf } from '../../scap/oval/mode.js';
import { pathOf } from '../../scap/oval/recorded.js';
import { rehearse } from '../../scap/oval/rehearse.js';
import type { FileChange, Rehearsal, World } from '../../scap/oval/types.js';
import { GRUB_MENU, regenerated } from '../../subsystems/boot/menu.js';
import { sysctlEdits } from '../../subsystems/sysctl/edit.js';
import { type Situation, textsOf } from '../situation.js';
import { editText } from '../steps/edit.js';
import { fillStep } from '../../subsystems/site.js';
import { type FileStep, type Step, type StepOf, editsFile } from '../../subsystems/steps.js';

export function rehearseSteps(steps: Step[], situation: Situation): Rehearsal {
  if (steps.some(({ step }) => step === 'shell')) return { result: 'unknown', unmet: [] };
  const world = worldAfter(steps, situation);
  const verdicts = situation.rule.checks.map((check) => rehearse(check, situation.results, world));
  const some = (result: Rehearsal['result']): boolean => verdicts.some((verdict) => verdict.result === result);
  const result = some('fail') ? 'fail' : some('unknown') || verdicts.length === 0 ? 'unknown' : 'pass';
  return { result, unmet: verdicts.flatMap(({ unmet }) => unmet) };
}

export function worldAfter(
  steps: Step[],
  situation: Situation,
): Required<Omit<World, 'seen'>> & { files: Record<string, FileChange> } {
  const world = { files: {} as Record<string, FileChange>, packages: {}, units: {}, sysctls: {} } satisfies World;
  const texts = textsOf(situation);
  const put = (path: string, text: string): void => {
    texts.set(path, text);
    world.files[path] = { ...world.files[path], text };
  };
  const edit = (step: FileStep): void => {
    const text = editText(texts.get(step.path), step);
    if (text !== undefined) for (const path of namesOf(step.path, situation)) put(path, text);
    if (step.step === 'remove_line') return;
    const added = step.step === 'set_line' ? step.line : step.content;
    for (const [path, menu] of texts) if (GRUB_MENU.test(path)) put(path, regenerated(menu, step.path, added));
  };
  for (const step of steps.map((written) => fillStep(written, situation.site))) {
    if (editsFile(step)) edit(step);
    else if (step.step === 'permissions') setPermissions(step, world.files, situation);
    else if (step.step === 'package') Object.assign(world.packages, { [step.name]: step.state === 'installed' });
    else if (step.step === 'service') Object.assign(world.units, { [step.name]: UNIT_STATES[step.state] });
    else if (step.step === 'sysctl') {
      sysctlEdits(step, texts).forEach(edit);
      Object.assign(world.sysctls, { [step.key]: step.value });
    }
  }
  return world;
}

const UNIT_STATES = {
  enabled: { active: true, enabled: true, masked: false },
  disabled: { active: false, enabled: false },
  masked: { active: false, enabled: false, masked: true },
  restarted: { active: true },
};

/** The path, and every known link to the same file. */
function namesOf(path: string, { files }: Situation): string[] {
  const real = files.get(path)?.real;
  return [path, ...[...files.values()].filter((file) => file.real === real).map((file) => file.path)];
}

function setPermissions(step: StepOf<'permissions'>, files: Record<string, FileChange>, situation: Situation): void {
  const items = situation.tests.flatMap((test) => (test.type === 'file' ? test.items : []));
  const modes = new Map(items.map((item) => [pathOf(item), modeOf(item)]));
  const number = (account: string): number | null => (account === 'root' ? 0 : /^\d+$/.test(account) ? +account : null);
  for (const path of step.paths) {
    const change = (files[path] ??= {});
    if (step.mode !== undefined) change.mode = chmod(change.mode ?? modes.get(path) ?? 0o644, step.mode);
    if (step.owner !== undefined) change.uid = number(step.owner);
    if (step.group !== undefined) change.gid = number(step.group);
  }
}
