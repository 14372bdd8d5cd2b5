/** Needs that name a package, a unit or a kernel parameter. */
import type { TestView } from '../../scap/oval/types.js';
import { LOCAL_UNIT } from '../../subsystems/services/units.js';
import { among, PACKAGE_STATE, SERVICE_STATE, shape, text } from '../grammar.js';
import { OPEN } from '../../scap/oval/sketch.js';
import type { StepOf } from '../../subsystems/steps.js';
import type { Need } from './need.js';
import { entity, examples } from '../../scap/oval/entities.js';

export function wantsNone(test: TestView): boolean {
  return (test.existence === 'none_exist') === test.wanted;
}

export function packageNeed(test: TestView): Need | undefined {
  const [name] = examples(entity(test.objects[0], 'name'));
  // A state asks for a version or a signature, which installing may not bring.
  if (!name || name.includes(OPEN) || test.states.length > 0) return undefined;
  const state = wantsNone(test) ? 'removed' : 'installed';
  return {
    say: `The package ${name} must be ${state}.`,
    shapes: [shape('package', { name: among([name]), state: PACKAGE_STATE })],
    candidates: [{ steps: [{ step: 'package', name, state }] }],
    keywords: [name],
  };
}

function unitWanted(test: TestView): Pick<StepOf<'service'>, 'name' | 'state'> | undefined {
  const byDependency = test.type === 'systemdunitdependency';
  const units = examples(byDependency ? entity(test.states[0], 'dependency') : entity(test.objects[0], 'unit'));
  const name = (units.find((unit) => unit.endsWith('.service')) ?? units[0])?.replace(/\.service$/, '');
  const [value = ''] = byDependency ? ['enabled'] : examples(entity(test.states[0], 'value'));
  if (!name || name.includes(OPEN) || !/^(masked|(in)?active|(en|dis)abled|running)$/.test(value)) return undefined;
  const holds = test.wanted !== (test.check === 'none satisfy');
  if (value === 'masked') return { name, state: holds ? 'masked' : 'enabled' };
  return { name, state: /^(active|enabled|running)$/.test(value) === holds ? 'enabled' : 'disabled' };
}

export function serviceNeed(test: TestView, all: TestView[], prose: string): Need | undefined {
  const wanted = unitWanted(test);
  if (!wanted) return undefined;
  const { name } = wanted;
  const alsoMasked = all.map(unitWanted).some((other) => other?.name === name && other.state === 'masked');
  const doubtful = wanted.state === 'enabled' && test.items.length === 0 && !prose.includes(name);
  return { ...unitNeed(name, wanted.state === 'disabled' && alsoMasked ? 'masked' : wanted.state), doubtful };
}

/** A check may look for the link that a mask is. */
export function maskNeed(test: TestView): Need | undefined {
  const [path = ''] = examples(entity(test.objects[0], 'filepath'));
  const name = LOCAL_UNIT.exec(path)?.[1];
  const isMask = examples(entity(test.states[0], 'canonical_path')).includes('/dev/null');
  return name && isMask && test.wanted && !name.includes(OPEN) ? unitNeed(name, 'masked') : undefined;
}

function unitNeed(name: string, state: StepOf<'service'>['state']): Need {
  return {
    say: `The service ${name} must be ${state}.`,
    shapes: [shape('service', { name: among([name]), state: SERVICE_STATE })],
    candidates: [{ steps: [{ step: 'service', name, state }] }],
    keywords: [name],
  };
}

export function sysctlNeed(test: TestView): Need | undefined {
  const [key] = examples(entity(test.objects[0], 'name'));
  const conditions = test.states.flat().filter(({ name }) => name === 'value');
  const values = conditions
    .filter(({ operation }) => /^(equals|pattern match)$|or equal/.test(operation))
    .flatMap(examples);
  if (!key || key.includes(OPEN) || values.length === 0) return undefined;
  return {
    say: `The kernel parameter ${key} must be ${values.join(' or ')}, now and at boot.`,
    shapes: [shape('sysctl', { key: among([key]), value: text(40) })],
    candidates: values.map((value) => ({ steps: [{ step: 'sysctl', key, value }] })),
    keywords: [key],
  };
}
