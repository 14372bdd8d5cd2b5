import { z } from 'zod';
import { type Applied, type Executor, type Task, redact } from '../../appliance/sdk.js';
import { objection, objectionToText } from './bans.js';
import type { Checker } from './checker.js';
import type { RepoConfig } from './config.js';
import type { Editor } from './editor.js';
import { bodySchema } from './edits.js';
import type { Worktree } from './worktree.js';

const requestSchema = z.object({ file: z.string(), from_line: z.number() });
const PAGE_LINES = 60;

export function excerpt(text: string, first: number, last: number): string {
  const from = Math.max(1, first);
  const lines = redact(text)
    .split(/\r?\n/)
    .slice(from - 1, last);
  return lines.map((line, offset) => `${from + offset}| ${line.slice(0, 400)}`).join('\n');
}

export function createExecutor(config: RepoConfig, tree: Worktree, checker: Checker, editor: Editor): Executor {
  const nothing = (status: Applied['status'], output: string): Applied => ({
    status,
    output: `Nothing was changed. ${output}`,
    resources: [],
    effects: [],
  });

  async function applyOne({ item, change }: Task, signal: AbortSignal): Promise<Applied> {
    const body = bodySchema.safeParse(change.body);
    if (!body.success) return nothing('error', 'The change is not a list of edits.');
    const finding = checker.seen.get(item);
    const banned = objection(config, body.data.edits, finding?.file);
    if (banned) return nothing('error', banned.reason);

    // From the bottom up, so that one edit does not move the line of the next.
    const edits = body.data.edits.toSorted((a, b) => b.line - a.line);
    const rehearsal = await editor.rehearse(edits, signal);
    if ('misfit' in rehearsal) {
      const { file, find } = rehearsal.misfit;
      if (editor.overtaken(item, file)) return nothing('conflict', `${file} has changed since the edit was written.`);
      return nothing('error', `${file} is not a tracked text file that holds this text exactly once: ${find}`);
    }
    // A piece that is harmless alone can complete a banned one on its line.
    const completed = rehearsal.inverse.map(({ find, replace }) => objectionToText(replace, find)).find(Boolean);
    if (completed) return nothing('error', completed.reason);
    tree.pending.push(`Fix ${finding?.file ?? item}: ${finding?.message ?? ''}`);
    return editor.write(rehearsal, signal);
  }

  return {
    async inspect(request, signal) {
      const parsed = requestSchema.safeParse(request);
      if (!parsed.success) return 'A request names a file and from_line.';
      const { file, from_line: from } = parsed.data;
      const tracked = await tree.tracked(signal);
      const text = tracked.has(file) ? tree.read(file) : undefined;
      if (text !== undefined) return excerpt(text, from, Math.max(1, from) + PAGE_LINES - 1);
      return `${file} is not a text file of the repository. Some that are:\n${[...tracked].slice(0, 100).join('\n')}`;
    },

    async apply(tasks, signal) {
      // Health is judged against the findings from before the change.
      await checker.current(signal);
      const applied: Applied[] = [];
      for (const task of tasks) applied.push(await applyOne(task, signal));
      return applied;
    },
  };
}
