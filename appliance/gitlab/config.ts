import { z } from 'zod';
import { isLoopback } from '../support/loopback.js';

const address = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ''));

function keepsTokenPrivate(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || isLoopback(hostname.replace(/^\[|\]$/g, ''));
}

export const projectPath = z.string().regex(/^[\w.-]+(?:\/[\w.-]+)+$/, 'write its path, such as "security/hardening"');

/** The `[gitlab]` table of the config. docs/gitlab.md says what each setting does. */
export const gitlabConfig = z.strictObject({
  url: address.refine(keepsTokenPrivate, 'use https://, since plain HTTP shows the token to the network'),
  project: projectPath,
  token_file: z.string().min(1),
  label: z
    .string()
    .regex(/^[\w-]+$/, 'use letters, digits, "-" and "_"')
    .default('stigwright'),
  assignees: z.record(z.string(), z.string().min(1)).default({}),
  dashboard: address.optional(),
});

export type GitlabConfig = z.output<typeof gitlabConfig>;
