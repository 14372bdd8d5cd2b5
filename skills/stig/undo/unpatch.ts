import { diffArrays } from 'diff';

interface Hunk {
  removed: string[];
  added: string[];
  /** The unchanged line above it; none at the top. */
  above?: string;
}

function hunksOf(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let above: string | undefined;
  for (const part of diffArrays(before, after)) {
    if (!part.added && !part.removed) {
      [open, above] = [undefined, part.value.at(-1)];
      continue;
    }
    if (!open) hunks.push((open = { removed: [], added: [], above }));
    (part.added ? open.added : open.removed).push(...part.value);
  }
  return hunks;
}

function placesOf(lines: string[], run: string[]): number[] {
  return lines.flatMap((_, at) => (run.every((line, offset) => lines[at + offset] === line) ? [at] : []));
}

/** Where the hunk's new lines stand now, if that is beyond doubt. */
function locate(lines: string[], { added, above }: Hunk): number | undefined {
  const alone = added.length > 0 ? placesOf(lines, added) : [];
  if (alone.length === 1) return alone[0];
  if (above === undefined) return added.length === 0 || alone[0] === 0 ? 0 : undefined;
  const anchored = placesOf(lines, [above, ...added]);
  return anchored.length === 1 ? (anchored[0] ?? 0) + 1 : undefined;
}

const split = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/**
 * Takes the edit from `before` to `after` out of `current`, and keeps later edits. A patch with context would not
 * do: fixes append to the same files, so the lines around one are usually another's.
 */
export function unpatch(before: string, after: string, current: string): string | undefined {
  const lines = split(current);
  for (const hunk of hunksOf(split(before), split(after))) {
    const at = locate(lines, hunk);
    if (at === undefined) return undefined;
    lines.splice(at, hunk.added.length, ...hunk.removed);
  }
  return lines.map((line) => `${line}\n`).join('');
}
