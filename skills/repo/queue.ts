import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import {
  type Brief,
  type Change,
  type Json,
  type Obstacle,
  type Opening,
  type Schema,
  type WorkQueue,
  asset,
  redact,
} from '../../appliance/sdk.js';
import { objection, protection } from './bans.js';
import type { Checker } from './checker.js';
import type { RepoConfig } from './config.js';
import type { Editor } from './editor.js';
import { type Edit, describeEdits, editSchema } from './edits.js';
import { excerpt } from './executor.js';
import { readPatch } from './patch.js';
import type { Worktree } from './worktree.js';

const CONTEXT_LINES = 5;
const TEXT: Schema = { type: 'string', minLength: 1, maxLength: 1000 };
const FREE_EDITS: Schema = {
  type: 'object',
  properties: {
    edits: {
      type: 'array',
      minItems: 1,
      maxItems: 8,
      items: { type: 'object', properties: { file: TEXT, find: TEXT, replace: TEXT } },
    },
  },
};
const READ_FILE: Schema = { type: 'object', properties: { file: TEXT, from_line: { type: 'integer' } } };

/** A line that the check points at. */
type Flagged = Omit<Edit, 'replace'>;

function fill(template: string, values: Record<string, string>): string {
  return asset(import.meta.url, `prompts/${template}.md`).replace(
    /\{\{(\w+)\}\}/g,
    (_, key: string) => values[key] ?? '',
  );
}

function changeOf(edits: Edit[]): Change {
  return { text: redact(describeEdits(edits)), body: { version: 1, edits } };
}

/** A plan either rewrites the flagged lines, which a small model can do, or lists edits to any file. */
function editsOf(plan: Json, flagged: Flagged[]): Edit[] | undefined {
  const free = z.object({ edits: z.array(editSchema).min(1) }).safeParse(plan);
  if (free.success) return free.data.edits;
  const rewritten = z.record(z.string(), z.string()).safeParse(plan).data;
  const edits = flagged.flatMap((place) => {
    const text = rewritten?.[`line_${place.line}`]?.trimEnd();
    if (text === undefined) return [];
    const indentation = /^\s/.test(text) ? '' : place.find.slice(0, place.find.search(/\S|$/));
    return { ...place, replace: indentation + text };
  });
  return edits.length > 0 ? edits : undefined;
}

export function createQueue(
  config: RepoConfig,
  tree: Worktree,
  checker: Checker,
  editor: Editor,
  fix: Opening['flags']['fix'],
): WorkQueue {
  const briefed = new Map<string, Flagged[]>();
  const given = fix && { name: fix.item.toLowerCase(), edits: readPatch(fix.file) };

  async function flaggedLines(item: string, signal: AbortSignal): Promise<Flagged[]> {
    const { file, lines = [] } = (await checker.current(signal)).findings.get(item) ?? {};
    if (!file) return [];
    const text = tree.read(file)?.split(/\r?\n/) ?? [];
    return [...new Set(lines)].map((line) => ({ file, line, find: text[line - 1] ?? '' })).filter(({ find }) => find);
  }

  function lineBrief(file: string, message: string, flagged: Flagged[]): Omit<Brief, 'system'> {
    const text = tree.read(file) ?? '';
    const excerpts = flagged.slice(0, 3).map(({ line }) => excerpt(text, line - CONTEXT_LINES, line + CONTEXT_LINES));
    const lines = Object.fromEntries(flagged.map(({ line, find }) => [`line_${line}`, find.trim()]));
    const rewrite: Schema = {
      type: 'object',
      properties: Object.fromEntries(Object.keys(lines).map((key) => [key, TEXT])),
    };
    return {
      task: fill('lines', { file, message, excerpts: excerpts.join('\n...\n'), lines: JSON.stringify(lines) }),
      plan: { oneOf: [rewrite, FREE_EDITS] },
    };
  }

  return {
    async obstacle(item, signal): Promise<Obstacle | undefined> {
      const file = checker.seen.get(item)?.file;
      if (!file) return undefined;
      const secret = (await flaggedLines(item, signal)).some(({ find }) => redact(find) !== find);
      const reason =
        protection(config, file, file) ??
        (tree.read(file) === undefined ? `${file} is a link, or is not UTF-8 text.` : undefined) ??
        (secret ? `A flagged line of ${file} seems to hold a secret.` : undefined);
      if (!reason) return undefined;
      return {
        key: `by-hand:${file}`,
        state: 'BLOCKED_POLICY',
        owner: 'operator',
        reason,
        wake: `Fix ${file} by hand and commit it.`,
      };
    },

    /** No edit reports an obstacle, so none is left to clear. */
    cleared: () => Promise.resolve(true),

    fixes(item) {
      editor.drafting(item);
      const names = [item, checker.seen.get(item)?.file].map((name) => name?.toLowerCase());
      if (given && names.includes(given.name)) return Promise.resolve({ operator: changeOf(given.edits) });
      const kept = join(config.fixes, `${item}.patch`);
      return Promise.resolve(existsSync(kept) ? { operator: changeOf(readPatch(kept)) } : {});
    },

    async brief(item, signal) {
      const system = fill('worker', {});
      const { file, message = '' } = checker.seen.get(item) ?? {};
      const flagged = await flaggedLines(item, signal);
      briefed.set(item, flagged);
      editor.drafting(item);
      if (file && flagged.length > 0) return { system, ...lineBrief(file, message, flagged) };
      const output = file ? `${file}: ${message}` : (await checker.current(signal)).output.slice(-3000);
      const files = [...(await tree.tracked(signal))].slice(0, 60).join('\n');
      return { system, task: fill('search', { output, files }), plan: FREE_EDITS, inspection: READ_FILE };
    },

    review(item, plan) {
      const edits = editsOf(plan, briefed.get(item) ?? []);
      if (!edits) return Promise.resolve({ refused: 'invalid', reason: 'The plan holds no edit.' });
      return Promise.resolve(objection(config, edits, checker.seen.get(item)?.file) ?? { change: changeOf(edits) });
    },
  };
}
