/** The only kind of change that this skill makes: replacing one piece of text in one file. */
import { posix } from 'node:path';
import { z } from 'zod';

export const editSchema = z.object({
  file: z.string(),
  find: z.string().min(1),
  replace: z.string(),
  /** Where `find` began when the edit was written, to tell equal pieces apart. 0 when unknown. */
  line: z.number().int().default(0),
});

export const bodySchema = z.object({ version: z.literal(1), edits: z.array(editSchema).min(1) });

export type Edit = z.output<typeof editSchema>;

export function isInside(file: string): boolean {
  const parts = file.toLowerCase().split('/');
  return !posix.isAbsolute(file) && !/[\0\\]/.test(file) && !parts.includes('..') && !parts.includes('.git');
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function locate(text: string, find: string, line: number): number | undefined {
  const first = text.indexOf(find);
  if (first < 0) return undefined;
  if (!text.includes(find, first + 1)) return first;
  const start = text.split('\n', line - 1).reduce((offset, before) => offset + before.length + 1, 0);
  const hinted = line > 0 ? text.indexOf(find, start) : -1;
  return hinted >= 0 && lineAt(text, hinted) === line ? hinted : undefined;
}

/** The new text and the edit that takes it back, or nothing where `find` is missing or ambiguous. */
export function applyEdit(text: string, edit: Edit): { text: string; inverse: Edit } | undefined {
  const native = (piece: string): string =>
    text.includes('\r\n') && !piece.includes('\r') ? piece.replaceAll('\n', '\r\n') : piece;
  const find = text.includes(edit.find) ? edit.find : native(edit.find);
  const at = locate(text, find, edit.line);
  if (at === undefined) return undefined;
  const replace = native(edit.replace);
  const edited = text.slice(0, at) + replace + text.slice(at + find.length);

  // The inverse spans whole lines, so that it still finds its place after other lines have moved.
  const start = text.slice(0, at).lastIndexOf('\n') + 1;
  const rest = /^[^\r\n]*/.exec(text.slice(at + find.length))?.[0] ?? '';
  const lead = text.slice(start, at);
  return {
    text: edited,
    inverse: { file: edit.file, find: lead + replace + rest, replace: lead + find + rest, line: lineAt(text, at) },
  };
}

export function describeEdits(edits: Edit[]): string {
  const marked = (mark: string, text: string): string => text.replace(/^/gm, mark);
  return edits
    .map(({ file, line, find, replace }) =>
      [line > 0 ? `${file}, line ${line}` : file, marked('- ', find), marked('+ ', replace)].join('\n'),
    )
    .join('\n');
}
