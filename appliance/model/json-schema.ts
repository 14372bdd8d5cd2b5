import { z } from 'zod';
import type { Schema } from './model.js';

/** Spells out what `Schema` takes for granted, in the strict form that OpenAI-compatible servers expect. */
function toJsonSchema(schema: Schema, bounded: boolean): Record<string, unknown> {
  const inner = (part: Schema): Record<string, unknown> => toJsonSchema(part, bounded);
  if ('oneOf' in schema) return { anyOf: schema.oneOf.map(inner) };
  if (!('type' in schema)) return schema;
  if (schema.type === 'array') return { ...schema, items: inner(schema.items) };
  if (schema.type !== 'object') return bounded ? schema : { type: schema.type };
  const members = Object.entries(schema.properties).map(([key, value]) => [key, inner(value)] as const);
  return {
    type: 'object',
    properties: Object.fromEntries(members),
    required: Object.keys(schema.properties),
    additionalProperties: false,
  };
}

/**
 * Without the bounds on strings, which `fits` checks afterwards. In a bounded string, vLLM's xgrammar forbids quotes and
 * line breaks, and many builds of llama-server answer a long bound with 400.
 */
export const forEndpoint = (schema: Schema): Record<string, unknown> => toJsonSchema(schema, false);

export function fits(schema: Schema, text: string): boolean {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return false;
  }
  return z.fromJSONSchema(toJsonSchema(schema, true)).safeParse(value).success;
}
