import { posix } from 'node:path';
import { z } from 'zod';
import { type Change, type Json, holdsSecret } from '../../../appliance/sdk.js';

const path = z
  .string()
  .regex(/^\/[^\p{Cc}*?]*[^\p{Cc}*?/]$/u, 'must be an absolute path, with no wildcard and no final slash')
  .refine((value) => posix.normalize(value) === value, 'must not hold "..", "." or "//"');
const line = z.string().regex(/^[^\n\r\0]*\S[^\n\r\0]*$/, 'must be one line that is not empty');
const name = z.string().regex(/^\w[\w.+@:-]*$/, 'must be a plain name');
const octal = /^[0-7]{3,4}$/;
const symbolic = /^[ugoa]+[-+=][rwxst]*(,[ugoa]+[-+=][rwxst]*)*$/;

export const Step = z.discriminatedUnion('step', [
  z.strictObject({
    step: z.literal('set_line'),
    path,
    line,
    /** The present line that this one takes the place of, where its key does not say. */
    replace: line.optional(),
    /** The INI section, without brackets. */
    section: line.optional(),
  }),
  z.strictObject({ step: z.literal('remove_line'), path, line }),
  z.strictObject({
    step: z.literal('write_file'),
    path,
    content: z.string().regex(/^[^\0]*$/, 'must be text'),
    mode: z.string().regex(octal, 'must be octal, such as 0644'),
  }),
  z.strictObject({
    step: z.literal('permissions'),
    paths: z.array(path).min(1),
    mode: z.union([z.string().regex(octal), z.string().regex(symbolic)], 'must be like 0640 or go-w').optional(),
    owner: name.optional(),
    group: name.optional(),
  }),
  z.strictObject({ step: z.literal('package'), name, state: z.enum(['installed', 'removed']) }),
  z.strictObject({ step: z.literal('service'), name, state: z.enum(['enabled', 'disabled', 'masked', 'restarted']) }),
  z.strictObject({
    step: z.literal('sysctl'),
    key: z.string().regex(/^\w[\w-]*(\.[\w/-]+)+$/, 'must be like kernel.name'),
    value: line,
  }),
  z.strictObject({ step: z.literal('shell'), script: z.string().regex(/^[^\0]*\S[^\0]*$/, 'must not be empty') }),
]);
export type Step = z.infer<typeof Step>;
export type StepOf<Kind extends Step['step']> = Extract<Step, { step: Kind }>;
export type FileStep = StepOf<'set_line' | 'remove_line' | 'write_file'>;

export const Plan = z.strictObject({ steps: z.array(Step).min(1) });
export type Plan = z.infer<typeof Plan>;

/** The `body` of a change made from a plan. */
export const StepsBody = z.object({ kind: z.literal('steps'), steps: z.array(Step) });

export function changeOf(steps: Step[]): Change {
  return { text: steps.map(describeStep).join('\n'), body: { kind: 'steps', steps: steps as Json } };
}

export function editsFile(step: Step): step is FileStep {
  return step.step === 'set_line' || step.step === 'remove_line' || step.step === 'write_file';
}

/** Plans are journalled, remembered and exported as they are, so none may quote a line that holds a secret. */
export function quotesSecret(step: Step): boolean {
  return editsFile(step) && Object.values(step).some((text) => holdsSecret(text));
}

/** A step as an auditor reads it. */
export function describeStep(step: Step): string {
  switch (step.step) {
    case 'set_line': {
      const section = step.section === undefined ? '' : ` [${step.section}]`;
      const replaced = step.replace === undefined ? '' : `\n    in place of: ${step.replace}`;
      return `In ${step.path}${section}, set: ${step.line}${replaced}`;
    }
    case 'remove_line':
      return `From ${step.path}, remove: ${step.line}`;
    case 'write_file':
      return `Write ${step.path} (mode ${step.mode}):\n${indent(step.content)}`;
    case 'permissions': {
      const given = (['mode', 'owner', 'group'] as const).filter((field) => step[field] !== undefined);
      return `Set ${given.map((field) => `${field} ${step[field]}`).join(', ')} on ${step.paths.join(', ')}`;
    }
    case 'package':
      return `Package ${step.name}: ${step.state}`;
    case 'service':
      return `Service ${step.name}: ${step.state}`;
    case 'sysctl':
      return `Kernel parameter ${step.key} = ${step.value}, now and at boot`;
    case 'shell':
      return `Run:\n${indent(step.script)}`;
  }
}

function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, '    ');
}
