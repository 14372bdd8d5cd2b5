/**
 * Journals of release 0.1.0 hold some facts only in their English. This is the one place that reads them back, so the
 * patterns here follow what that release wrote, and not today's messages.
 */
import type { Applied, Obstacle, Subject } from '../../../appliance/sdk.js';
import { type Step, describeStep } from '../subsystems/steps.js';

export function waiverOf({ waiver, state, reason, wake }: Obstacle): Obstacle['waiver'] {
  if (waiver || state !== 'SKIPPED') return waiver;
  const expires = /^The waiver expires after (\d{4}-\d\d-\d\d)/.exec(wake)?.[1];
  return expires ? { reason: reason.replace(/^Waived: /, ''), expires } : undefined;
}

export function exitCodeOf({ exitCode, status, output }: Applied): number {
  return exitCode ?? (status === 'error' ? Number(/\[Exit code (\d+)\.\]$/.exec(output)?.[1] ?? 1) : 0);
}

/** The output named each step as it began. */
export function stepsBegunOf({ stepsBegun, output }: Applied, steps: Step[]): number {
  if (stepsBegun !== undefined) return stepsBegun;
  let from = 0;
  for (const [begun, step] of steps.entries()) {
    from = output.indexOf(describeStep(step).split('\n')[0] ?? '', from) + 1;
    if (from === 0) return begun;
  }
  return steps.length;
}

export function systemOf({ system, environment }: Subject): NonNullable<Subject['system']> {
  if (system) return system;
  const [id = '', version = ''] = environment.split(' ');
  return { id, version };
}
