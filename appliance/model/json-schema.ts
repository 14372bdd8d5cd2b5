import { z } from 'zod';
import type { Schema } from './model.js';

/** Spells out what `Schema` takes for granted, in the strict form that OpenAI-compatible servers expect. */
export function toJsonSchema(schema: Schema): Record<string, unknown> {
  if ('oneOf' in schema) return { anyOf: schema.oneOf.map(toJsonSchema) };
  if (!('type' in schema)) return schema;
  if (schema.type === 'array') return { ...schema, items: toJsonSchema(schema.items) };
  if (schema.type !== 'object') return schema;
  const members = Object.entries(schema.properties).map(([key, value]) => [key, toJsonSchema(value)] as const);
  return {
    type: 'object',
    properties: Object.fromEntries(members),
    required: Object.keys(schema.properties),
    additionalProperties: false,
  };
}

export function fits(schema: Schema, text: string): boolean {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return false;
  }
  return z.fromJSONSchema(toJsonSchema(schema)).safeParse(value).success;
}
