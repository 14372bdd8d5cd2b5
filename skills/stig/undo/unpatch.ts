import { diffArrays } from 'diff';

interface Hunk {
  removed: string[];
  added: string[];
  /** Where it begins before the edit, and after it. */
  from: number;
  at: number;
}

function hunksOf(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let [from, at] = [0, 0];
  for (const { added, removed, value } of diffArrays(before, after)) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push((open = { removed: [], added: [], from, at }));
    open?.[added ? 'added' : 'removed'].push(...value);
    if (!added) from += value.length;
    if (!removed) at += value.length;
  }
  return hunks;
}

/** A line that opens a block, in which a setting means something else than in the next. */
const OPENS_BLOCK = /^\s*(?:(?:match|host)\s|\[.*\]\s*$|<\w.*>\s*$)|\{\s*$/i;

/** The block that each line stands in, by the line that opens it. */
function blocksOf(lines: string[]): string[] {
  let block = '';
  return lines.map((line) => (block = OPENS_BLOCK.test(line) ? line : block));
}

function placesOf(lines: string[], run: string[], block: string): number[] {
  const blocks = blocksOf(lines);
  return lines.flatMap((_, at) =>
    blocks[at] === block && run.every((line, offset) => lines[at + offset] === line) ? at : [],
  );
}

/** Where a run of lines that began at `at` in `then` stands now, if that is beyond doubt. */
function locate(lines: string[], then: string[], at: number, length: number): number | undefined {
  // Of equal runs it is the one in the same position, or failing that the one below the same line.
  for (const from of at > 0 ? [at, at - 1] : [at]) {
    const find = (among: string[]): number[] =>
      placesOf(among, then.slice(from, at + length), blocksOf(then)[from] ?? '');
    const [were, are] = [find(then), find(lines)];
    if (are.length === were.length) return (are[were.indexOf(from)] ?? 0) + at - from;
  }
  return at === 0 && placesOf(lines, then.slice(0, length), blocksOf(then)[0] ?? '')[0] === 0 ? 0 : undefined;
}

/** Whether someone has already taken the hunk out: each of its lines is in its block as often as before it. */
function isOut(lines: string[], before: string[], after: string[], { at, from, added, removed }: Hunk): boolean {
  const asBefore = (source: string[], start: number, length: number): boolean =>
    source.slice(start, start + length).every((line, offset) => {
      const count = (among: string[]): number => placesOf(among, [line], blocksOf(source)[start + offset] ?? '').length;
      return count(lines) === count(before);
    });
  return asBefore(after, at, added.length) && asBefore(before, from, removed.length);
}

const split = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

/**
 * Takes the edit from `before` to `after` out of `current`, and keeps later edits. A patch with context would not
 * do: fixes append to the same files, so the lines around one are usually another's.
 */
export function unpatch(before: string, after: string, current: string): string | undefined {
  const [old, made, lines] = [split(before), split(after), split(current)];
  const places: [at: number, Hunk][] = [];
  for (const hunk of hunksOf(old, made)) {
    const { at, added } = hunk;
    const found = added.length > 0 ? locate(lines, made, at, added.length) : undefined;
    if (found === undefined && isOut(lines, old, made, hunk)) continue;
    // Lines that were only removed go back below the line that stood above them.
    const above = added.length > 0 ? undefined : at === 0 ? -1 : locate(lines, made, at - 1, 1);
    const place = found ?? (above === undefined ? undefined : above + 1);
    if (place === undefined) return undefined;
    places.push([place, hunk]);
  }
  for (const [at, { added, removed }] of places.sort(([a], [b]) => b - a)) lines.splice(at, added.length, ...removed);
  return lines.map((line) => `${line}\n`).join('');
}
