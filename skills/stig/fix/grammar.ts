/** The grammar of a plan, from every step to the few that bear on one check. */
import type { Schema } from '../../../appliance/sdk.js';
import type { Step } from '../subsystems/steps.js';

export function text(maxLength: number): Schema {
  return { type: 'string', minLength: 1, maxLength };
}

export function among(values: readonly string[]): Schema {
  const [only, ...others] = new Set(values);
  return only !== undefined && others.length === 0 ? { const: only } : { enum: [...new Set(values)] };
}

export function shape(step: Step['step'], fields: Record<string, Schema>): Schema {
  return { type: 'object', properties: { step: { const: step }, ...fields } };
}

export function list(items: Schema, minItems: number, maxItems: number): Schema {
  return { type: 'array', items, minItems, maxItems };
}

export const LINE = text(400);
export const CONTENT = text(2000);
export const NAME = text(60);
export const PACKAGE_STATE = among(['installed', 'removed']);
export const SERVICE_STATE = among(['enabled', 'disabled', 'masked', 'restarted']);
const PATH = text(200);
const FILE_MODE = among(['0644', '0640', '0600', '0444', '0440', '0400', '0755', '0750', '0700']);

export const EVERY_SHAPE: Schema[] = [
  shape('set_line', { path: PATH, line: LINE }),
  shape('set_line', { path: PATH, section: NAME, line: LINE }),
  shape('set_line', { path: PATH, replace: LINE, line: LINE }),
  shape('remove_line', { path: PATH, line: LINE }),
  shape('write_file', { path: PATH, content: CONTENT, mode: FILE_MODE }),
  ...['mode', 'owner', 'group'].map((field) => shape('permissions', { paths: list(PATH, 1, 20), [field]: NAME })),
  shape('package', { name: NAME, state: PACKAGE_STATE }),
  shape('service', { name: NAME, state: SERVICE_STATE }),
  shape('sysctl', { key: text(100), value: text(100) }),
  shape('shell', { script: CONTENT }),
];

/** The shape that admits this one step. */
export function exactly({ step, ...fields }: Step): Schema {
  const entries = Object.entries<string | string[]>(fields).map(([name, value]): [string, Schema] => [
    name,
    typeof value === 'string' ? { const: value } : list(among(value), value.length, value.length),
  ]);
  return shape(step, Object.fromEntries(entries));
}

export function planSchema(shapes: Schema[], fewest: number, most: number): Schema {
  const choices = distinct(shapes);
  const step = choices.length === 1 && choices[0] ? choices[0] : { oneOf: choices };
  return { type: 'object', properties: { steps: list(step, fewest, most) } };
}

export function distinct<T>(values: T[]): T[] {
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}
