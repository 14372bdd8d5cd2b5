import { posix } from 'node:path';
import { selects } from './compare.js';
import { entityNamed, type Query } from './document.js';
import { filtered, UNKNOWN } from './evaluation.js';
import { generatedFrom, influences, linksTo, readsWithin, spellings } from './influence.js';
import { covers, isLiteral, isWithin, literalPaths, patternFlags, tidy } from './location.js';
import { modeEntities } from './mode.js';
import { findAll } from './pcre.js';
import { pathOf, type Collection, type Recorded } from './recorded.js';
import type { FileChange, Item, World } from './types.js';

/** An object that reads files, and what the scanner collected for it. */
export interface FileScan {
  query: Query;
  before: Collection;
  recorded: Recorded;
  /** Its variables have other values now, so what was collected no longer answers it. */
  moved: boolean;
}

const NOTHING: Collection = { items: [], partial: false };

const placeEntities = (path: string): Item => ({
  filepath: [path],
  path: [posix.dirname(path)],
  filename: [posix.basename(path)],
});

function textItems(query: Query, path: string, text: string): Collection {
  const patterns = entityNamed(query, 'pattern');
  if (!patterns || patterns.unresolved) return UNKNOWN;
  const items: Item[] = [];
  for (const pattern of patterns.values) {
    // The scanner reads a file as a C string.
    const found = findAll(pattern, text.split('\0', 1)[0] ?? '', patternFlags(query));
    if (!found) return UNKNOWN;
    for (const [at, match] of found.entries()) {
      const instance = String(at + 1);
      const wanted = selects(entityNamed(query, 'instance'), instance);
      if (wanted === 'unknown') return UNKNOWN;
      if (wanted === 'false') continue;
      const captured = match.groups.length > 0 && { subexpression: match.groups };
      items.push({ ...placeEntities(path), pattern: [pattern], instance: [instance], text: [match.text], ...captured });
    }
  }
  return { items, partial: false };
}

/** What neither the change nor the scanner tells is left out, and so compares as unknown. */
function fileItem(path: string, change: FileChange, known: Item | undefined, type: string): Item {
  const item: Item = { ...placeEntities(path), ...known, type: [type] };
  if (change.mode !== undefined) Object.assign(item, modeEntities(change.mode));
  if (change.uid !== undefined) item.user_id = change.uid === null ? [] : [String(change.uid)];
  if (change.gid !== undefined) item.group_id = change.gid === null ? [] : [String(change.gid)];
  if (change.text !== undefined) {
    item.size = change.text === null ? [] : [String(Buffer.byteLength(change.text))];
    item.m_time = item.c_time = item.a_time = [];
  }
  return item;
}

function typeOfPath({ query, recorded }: FileScan, path: string, change: FileChange): string {
  const namedDirectory = entityNamed(query, 'filename')?.nil && literalPaths(query).includes(path);
  const guess = namedDirectory && change.text === undefined ? 'directory' : 'regular';
  return change.type ?? recorded.file(path)?.type?.[0] ?? guess;
}

/** What the object collects from one changed path; undefined where the change makes no difference to it. */
function collectPath(scan: FileScan, path: string, change: FileChange): Collection | undefined {
  const { query, recorded } = scan;
  const type = typeOfPath(scan, path, change);
  const covered = covers(query, path, type === 'directory');
  if (covered === 'false') return undefined;
  if (covered === 'unknown') return UNKNOWN;
  if (query.type === 'file') {
    return filtered({ items: [fileItem(path, change, recorded.file(path), type)], partial: false }, query.filters);
  }
  if (query.type === 'symlink' && change.type && change.type !== 'symbolic link') return NOTHING;
  if (change.text === undefined) return change.type === 'symbolic link' ? UNKNOWN : undefined;
  if (query.type !== 'textfilecontent54' || change.text === null) return UNKNOWN;
  return filtered(textItems(query, path, change.text), query.filters);
}

/** The changes by every path that leads to them. A link counts only where the scanner saw it. */
function changesByPath({ query, before }: FileScan, world: World): Map<string, FileChange | null> {
  const given = Object.entries(world.files ?? {}).map(([path, change]) => [tidy(path), change] as const);
  const seen = new Set(query.type === 'textfilecontent54' ? before.items.map(pathOf) : []);
  const others = given.flatMap(([path, change]) =>
    [...spellings(path), ...linksTo(path).filter((link) => seen.has(link))].map((other) => [other, change] as const),
  );
  return new Map([...others, ...given]);
}

/** What an object that reads files would collect; undefined where the world leaves it as it was. */
export function collectFiles(scan: FileScan, world: World): Collection | undefined {
  const { query, before, moved } = scan;
  // A unit is enabled or masked by links.
  const relinked = Object.keys(world.units ?? {}).some((name) => influences(`unit:${name}`, query));
  if (relinked && query.type === 'symlink') return UNKNOWN;
  const changes = changesByPath(scan, world);
  const fresh = new Map<string, Collection>();
  const removed: string[] = [];
  for (const [path, change] of changes) {
    const collected = change ? collectPath(scan, path, change) : readsWithin(query, path) ? NOTHING : undefined;
    if (collected) fresh.set(path, collected);
    if (collected && !change) removed.push(path);
  }
  const allFresh = isLiteral(query) && literalPaths(query).every((path) => fresh.has(path));
  const generated = world.seen ? [] : [...changes.keys()].flatMap(generatedFrom);
  const rewritten = generated.filter((at) => !changes.has(at) && readsWithin(query, at));
  if (fresh.size === 0 && rewritten.length === 0 && !moved) return undefined;
  const gone = [...removed, ...rewritten];
  const kept = before.items.filter(
    (item) => !fresh.has(pathOf(item)) && !gone.some((at) => isWithin(pathOf(item), at)),
  );
  const parts = [...fresh.values()];
  return {
    items: [...(moved ? [] : kept), ...parts.flatMap((part) => part.items)],
    partial: parts.some((part) => part.partial) || (!allFresh && (before.partial || moved || rewritten.length > 0)),
  };
}
