/** General knowledge of Linux, kept as data. It names no rule. */
import { z } from 'zod';
import { asset } from '../../../appliance/assets.js';

const pattern = z.string().transform((source) => new RegExp(source, 'im'));

function load<T extends z.ZodType>(name: string, schema: T): z.output<T> {
  return schema.parse(JSON.parse(asset(import.meta.url, name)));
}

/** A program that judges its own configuration, and the files that make it worth asking. */
export const validators = load(
  'validators.json',
  z.array(z.object({ name: z.string(), reads: pattern, program: z.string(), command: z.string() })),
);

/** The first entry that fits what a rule's check reads gives the rule its stage. `last`: it overtakes nothing. */
export const stages = load(
  'stages.json',
  z.array(
    z.object({
      stage: z.number(),
      last: z.boolean().optional(),
      reads: pattern.optional(),
      onlyTypes: z.array(z.string()).optional(),
    }),
  ),
);

/** What only a person can decide, told by the ids of a rule's values or by its own words. */
export const decisions = load(
  'decisions.json',
  z.object({
    site: z.array(
      z.object({
        name: z.string(),
        meaning: z.string(),
        values: pattern.optional(),
        text: pattern.optional(),
        format: pattern,
      }),
    ),
    install: z.array(z.object({ key: z.string(), text: pattern, reason: z.string(), wake: z.string() })),
  }),
);

/** Services whose unit can be active while they do nothing, and how to ask them. */
export const services = load(
  'services.json',
  z.array(z.object({ unit: z.string(), command: z.string(), working: pattern })),
);
