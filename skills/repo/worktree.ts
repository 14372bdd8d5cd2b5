/** The skill's own work tree and branch. Nothing here writes to the operator's files, index or branches. */
import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Finished, Outage, Refusal, execute, sha256 } from '../../appliance/sdk.js';
import type { RepoConfig } from './config.js';
import { isInside } from './edits.js';

export const GIT_SECONDS = 600;
export const GIT = [
  'git',
  '--literal-pathspecs',
  ...[
    'core.hooksPath=/dev/null',
    'core.fsmonitor=false',
    'core.fsync=added',
    'gc.auto=0',
    'maintenance.auto=false',
    'commit.gpgSign=false',
    'user.name=stigwright',
    'user.email=stigwright@localhost',
  ].flatMap((setting) => ['-c', setting]),
];

/** Git must find no repository but the one in `folder`, even when this runs from a hook or inside another one. */
export function environment(folder: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)|^FORCE_COLOR$/.test(name));
  return { ...Object.fromEntries(kept), GIT_CEILING_DIRECTORIES: dirname(folder), NO_COLOR: '1' };
}

export class Worktree {
  readonly root: string;
  /** Where this branch's checkpoints are kept. */
  readonly refs: string;
  /** The subject and body of the next commit. */
  readonly pending: string[] = [];
  private ready = false;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly config: RepoConfig,
    folder: string,
  ) {
    this.root = join(realpathSync(folder), 'tree');
    this.refs = `refs/stigwright/${sha256(config.branch).slice(0, 12)}`;
  }

  /** One command at a time, since even some that only read take git's lock on the index. */
  git(args: string[], signal: AbortSignal): Promise<string> {
    const result = this.turn.then(() => this.prepare(signal)).then(() => this.mustRun(args, this.root, signal));
    // A command that was killed may have left its lock, which `prepare` removes.
    this.turn = result.catch(() => (this.ready &&= !signal.aborted));
    return result;
  }

  /** Names the staged content, which is where every edit goes. */
  staged(signal: AbortSignal): Promise<string> {
    return this.git(['write-tree'], signal);
  }

  committed(signal: AbortSignal): Promise<string> {
    return this.git(['rev-parse', 'HEAD^{tree}'], signal);
  }

  async tracked(signal: AbortSignal): Promise<Set<string>> {
    return new Set((await this.git(['ls-files', '-z'], signal)).split('\0').filter(Boolean));
  }

  /** Nothing for a file that is missing, is not UTF-8, or is reached through a link. */
  read(file: string): string | undefined {
    const path = join(this.root, file);
    try {
      if (!isInside(file) || realpathSync(path) !== path) return undefined;
      const bytes = readFileSync(path);
      return isUtf8(bytes) ? bytes.toString() : undefined;
    } catch (error) {
      if (/^(ENOENT|EISDIR|ENOTDIR|ELOOP|ENAMETOOLONG)$/.test((error as NodeJS.ErrnoException).code ?? '')) return;
      throw error;
    }
  }

  async write(texts: Map<string, string>, signal: AbortSignal): Promise<void> {
    for (const [file, text] of texts) writeFileSync(join(this.root, file), text);
    await this.git(['add', '--update', '--', ...texts.keys()], signal);
  }

  /** Brings in what the operator has committed since the last run, and returns that commit. */
  async followBase(signal: AbortSignal): Promise<string> {
    await this.git(['reset', '--quiet', '--hard'], signal);
    const base = await this.baseCommit(signal);
    const merged = await this.run(['merge', '--quiet', '--ff', '--no-edit', base], this.root, signal);
    if (merged.code === 0) return base;
    await this.git(['reset', '--quiet', '--hard'], signal);
    throw new Refusal(
      `The branch ${this.config.branch} conflicts with ${this.config.base}: ${merged.stdout}${merged.stderr}`.trim(),
      `Merge ${this.config.branch} yourself, or drop its fixes with \`stigwright rollback\`.`,
    );
  }

  private run(args: string[], folder: string, signal: AbortSignal): Promise<Finished> {
    return execute([...GIT, ...args], { cwd: folder, env: environment(folder), seconds: GIT_SECONDS }, signal);
  }

  private async mustRun(args: string[], folder: string, signal: AbortSignal): Promise<string> {
    const { code, stdout, stderr } = await this.run(args, folder, signal);
    if (code !== 0) throw new Outage('git', `git ${args[0]} failed in ${folder}: ${stderr.trim()}`);
    return stdout.replace(/\n$/, '');
  }

  private async baseCommit(signal: AbortSignal): Promise<string> {
    const { path, base } = this.config;
    const found = await this.run(['rev-parse', '--verify', `${base}^{commit}`], path, signal);
    if (found.code === 0) return found.stdout.trim();
    throw new Refusal(
      `Cannot find the commit ${base} in ${path}: ${found.stderr.trim()}`,
      'Set repo.path to the root of a git repository that has a commit, and repo.base to a branch of it.',
    );
  }

  private async prepare(signal: AbortSignal): Promise<void> {
    if (this.ready) return;
    const { path, branch, link } = this.config;
    const base = await this.baseCommit(signal);
    const listing = await this.mustRun(['worktree', 'list', '--porcelain'], path, signal);
    const holders = listing
      .split('\n\n')
      .map((record) => record.split('\n'))
      .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
      .map(([first = '']) => first.slice('worktree '.length))
      .filter((folder) => existsSync(join(folder, '.git')));
    const other = holders.find((folder) => folder !== this.root);
    if (other) throw new Refusal(`The branch ${branch} is checked out in ${other}.`, 'Set repo.branch to a new name.');
    if (holders.length === 0) await this.create(base, signal);

    // A killed run can leave git's lock behind, and nobody else works in this tree.
    rmSync(join(await this.mustRun(['rev-parse', '--absolute-git-dir'], this.root, signal), 'index.lock'), {
      force: true,
    });
    for (const shared of link.filter((name) => existsSync(join(path, name)) && !existsSync(join(this.root, name)))) {
      mkdirSync(dirname(join(this.root, shared)), { recursive: true });
      symlinkSync(join(path, shared), join(this.root, shared).replace(/\/$/, ''));
    }
    this.ready = true;
  }

  private async create(base: string, signal: AbortSignal): Promise<void> {
    const { path, branch } = this.config;
    const has = async (ref: string): Promise<boolean> =>
      (await this.run(['show-ref', '--verify', '--quiet', ref], path, signal)).code === 0;
    const mark = `${this.refs}/owned`;
    if (!(await has(`refs/heads/${branch}`))) {
      await this.mustRun(['update-ref', mark, base], path, signal);
      const made = await this.run(['branch', '--no-track', branch, base], path, signal);
      if (made.code !== 0) throw new Refusal(made.stderr.trim(), 'Set repo.branch to a name that git accepts.');
    } else if (!(await has(mark))) {
      throw new Refusal(
        `The branch ${branch} exists, and stigwright did not make it.`,
        'Set repo.branch to a new name.',
      );
    }
    rmSync(this.root, { recursive: true, force: true });
    await this.mustRun(['worktree', 'add', '--quiet', '--force', '--force', this.root, branch], path, signal);
  }
}
