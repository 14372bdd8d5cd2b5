import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { badSettings, commandConfig, parseConfig, projectPath } from '../../appliance/sdk.js';
import { isInside } from './edits.js';

const pattern = z.string().transform((source, context) => {
  try {
    if (source.includes('(?<file>') && source.includes('(?<message>')) return new RegExp(source);
    context.addIssue('it needs the groups (?<file>...) and (?<message>...)');
  } catch {
    context.addIssue('it is not a regular expression');
  }
  return z.NEVER;
});

const innerPath = z.string().refine(isInside, 'give a path inside the repository, relative to its root');

const branchName = z.string().regex(/^\w[\w./-]*$/, 'name a branch');

const repoConfig = z.strictObject({
  path: z.string().default('.'),
  check: commandConfig,
  health: z.array(commandConfig).default([]),
  pattern: pattern.optional(),
  base: z.string().regex(/^[^-]/, 'name a branch, tag or commit').default('HEAD'),
  branch: branchName.default('stigwright/fixes'),
  merge_request: z.strictObject({ project: projectPath, into: branchName.default('main') }).optional(),
  link: z.array(innerPath).default([]),
  protect: z.array(innerPath).default([]),
  fixes: z.string().default('fixes'),
  timeout_seconds: z.number().positive().max(86_400).default(600),
});

export type RepoConfig = z.output<typeof repoConfig>;

export function readConfig(table: unknown, configFile: string): RepoConfig {
  const config = parseConfig(repoConfig, table, configFile, 'repo');
  const path = resolve(dirname(configFile), config.path);
  if (!existsSync(path)) throw badSettings(configFile, [`repo.path: there is no folder ${path}`]);
  return { ...config, path: realpathSync(path), fixes: resolve(dirname(configFile), config.fixes) };
}
