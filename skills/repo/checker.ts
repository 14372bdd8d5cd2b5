/** Runs the check command, once for each state of the tree, and remembers every finding it has seen. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, execute, redact, replaceFile } from '../../appliance/sdk.js';
import type { RepoConfig } from './config.js';
import { type Finding, WHOLE_CHECK, parseFindings } from './findings.js';
import { type Worktree, environment } from './worktree.js';

const seenSchema = z.object({
  version: z.literal(1),
  findings: z.array(z.object({ id: z.string(), file: z.string().optional(), message: z.string(), family: z.string() })),
});

export interface Outcome {
  /** Absent where the command did not run to its end. */
  code?: number;
  output: string;
}

export interface Result extends Outcome {
  findings: Map<string, Finding>;
}

export class Checker {
  /** A fixed finding is missing from the output, so only this list knows that it now passes. */
  readonly seen = new Map<string, Omit<Finding, 'lines'>>();
  private readonly results = new Map<string, Result>();
  private readonly seenFile: string;

  constructor(
    private readonly config: RepoConfig,
    private readonly tree: Worktree,
    folder: string,
  ) {
    this.seenFile = join(folder, 'findings.json');
    if (!existsSync(this.seenFile)) return;
    try {
      const { findings } = seenSchema.parse(JSON.parse(readFileSync(this.seenFile, 'utf8')));
      for (const finding of findings) this.seen.set(finding.id, finding);
    } catch {
      throw new Refusal(`${this.seenFile} is damaged, or from a newer release.`, 'Delete it. The next scan writes it.');
    }
  }

  async current(signal: AbortSignal): Promise<Result> {
    return this.results.get(await this.tree.staged(signal)) ?? this.fresh(signal);
  }

  /** The result as of the last checkpoint. Applying a change first makes sure that it is known. */
  async committed(signal: AbortSignal): Promise<Result | undefined> {
    return this.results.get(await this.tree.committed(signal));
  }

  async fresh(signal: AbortSignal): Promise<Result> {
    const { code, output } = await this.run(this.config.check, signal);
    const findings = parseFindings(output, this.tree.root, await this.tree.tracked(signal), this.config.pattern);
    if (code !== 0 && findings.size === 0) {
      findings.set(WHOLE_CHECK, { id: WHOLE_CHECK, message: 'The check command fails', family: 'check', lines: [0] });
    }
    const result = { code, output, findings };
    const committed = await this.tree.committed(signal);
    for (const state of this.results.keys()) if (state !== committed) this.results.delete(state);
    if (code !== undefined) this.results.set(await this.tree.staged(signal), result);
    return result;
  }

  /** Runs one of the operator's commands in the work tree. */
  async run(command: string[], signal: AbortSignal): Promise<Outcome> {
    const { tree } = this;
    await tree.git(['update-index', '-q', '--refresh'], signal);
    const invocation = { cwd: tree.root, env: environment(tree.root), seconds: this.config.timeout_seconds };
    const { code, stdout, stderr } = await execute(command, invocation, signal);
    const rewritten = await tree.git(['diff', '--name-only'], signal);
    if (rewritten) {
      await tree.git(['checkout-index', '--force', '--all'], signal);
      throw new Refusal(
        `The command \`${redact(command.join(' '))}\` changed tracked files: ${rewritten.split('\n', 5).join(', ')}`,
        'Give a command that only reports, without an option such as --fix.',
      );
    }
    // A shell answers 126 or 127 for a program that it cannot start, and more for one that was killed.
    return {
      code: code !== undefined && code >= 126 && code < 160 ? undefined : code,
      output: redact(`${stdout}\n${stderr}`).trim(),
    };
  }

  remember(findings: Iterable<Finding>): void {
    for (const { id, file, message, family } of findings) this.seen.set(id, { id, file, message, family });
    replaceFile(this.seenFile, JSON.stringify({ version: 1, findings: [...this.seen.values()] }));
  }
}
