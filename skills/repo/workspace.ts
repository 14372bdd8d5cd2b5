import { basename } from 'node:path';
import { type Opening, type Workspace, Refusal, sha256, redact } from '../../appliance/sdk.js';
import { Checker } from './checker.js';
import { readConfig } from './config.js';
import { Editor } from './editor.js';
import { createEvaluator } from './evaluator.js';
import { createExecutor } from './executor.js';
import { createCheckpoint, createRevert } from './history.js';
import { createQueue } from './queue.js';
import { Worktree } from './worktree.js';

export function openWorkspace({ config: table, configFile, folder, blobs, flags }: Opening): Workspace {
  const foreign = (['content', 'profile', 'tailoring'] as const).find((flag) => flags[flag] !== undefined);
  if (foreign) throw new Refusal(`The repo skill has no use for --${foreign}.`, 'Leave it out.');
  const config = readConfig(table, configFile);
  const tree = new Worktree(config, folder);
  const checker = new Checker(config, tree, folder);
  const editor = new Editor(tree, blobs);
  return {
    lockKey: `repo:${config.path}:${config.branch}`,
    queue: createQueue(config, tree, checker, editor, flags.fix),
    executor: createExecutor(config, tree, checker, editor),
    evaluator: createEvaluator(config, tree, checker, blobs),
    checkpoint: createCheckpoint(tree),
    revert: createRevert(tree, editor),
    async connect(_options, signal) {
      const base = await tree.followBase(signal);
      const check = redact(config.check.join(' '));
      return {
        label: `${basename(config.path)} (branch ${config.branch})`,
        environment: `repo ${sha256(check).slice(0, 12)}`,
        facts: { repository: config.path, branch: config.branch, base, check },
      };
    },
    /** Any other name is left for the harness to look up after the survey. */
    resolve(name) {
      const inFile = [...checker.seen.values()].filter(({ file }) => file?.toLowerCase() === name.toLowerCase());
      return inFile.length > 0 ? inFile.map(({ id }) => id) : [name];
    },
    close: () => Promise.resolve(),
  };
}
