import { entityNamed, type Entity, type Query } from './document.js';
import { depthOf } from './location.js';
import { octal } from './mode.js';
import { asGlobs, shapeOf } from './pcre-shape.js';
import type { Item, NamedAccount } from './types.js';

const MOST_LISTED = 5;
const LONGEST_VALUE = 160;

export function listed(parts: string[], separator = ', '): string {
  const unique = [...new Set(parts)];
  const more = unique.length - MOST_LISTED;
  return unique.slice(0, MOST_LISTED).join(separator) + (more > 0 ? `${separator}and ${more} more` : '');
}

export function short(text: string, longest = LONGEST_VALUE): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest)}…` : line;
}

export const shown = (value: string): string => (/^\S+$/.test(value) ? short(value) : `"${short(value)}"`);

/** For each operation: how it reads, and how its opposite reads. */
const OPERATIONS: Record<string, [string, string]> = {
  equals: ['', 'other than '],
  'not equal': ['other than ', ''],
  'case insensitive equals': ['', 'other than '],
  'case insensitive not equal': ['other than ', ''],
  'less than': ['less than ', 'at least '],
  'less than or equal': ['at most ', 'more than '],
  'greater than': ['more than ', 'at most '],
  'greater than or equal': ['at least ', 'less than '],
  'pattern match': ['to match ', 'not to match '],
  'bitwise and': ['to have all the bits of ', 'to lack a bit of '],
  'bitwise or': ['to have no bits beyond ', 'to have a bit beyond '],
};

/** The words of a pattern that only spells out a few. */
function spelled(pattern: string): string[] | undefined {
  const isWhole = /^(\(\?i\))?\^.*\$$|^\(\?i\)[\w|]+$/.test(pattern);
  const words = isWhole ? asGlobs(pattern) : undefined;
  return words?.some((word) => word.includes('*')) ? undefined : words;
}

/** An example of what a pattern accepts, line by line. */
export function likeness(pattern: string, flags = ''): string | undefined {
  const lines = shapeOf(pattern, flags)?.split('\n');
  return lines && `like ${lines.map((line) => `"${short(line, 300)}"`).join(', then ')}`;
}

/** Bits are those of a mode or a umask, which people know in octal. */
export const shownFor = ({ operation }: Entity, value: string): string =>
  operation.startsWith('bitwise') && /^\d+$/.test(value) ? octal(Number(value)) : shown(value);

function accountWords({ values, unresolved }: Entity, { kind, name }: NamedAccount): string {
  if (values.length > 0) return `${listed(values, ' or ')} (the ${kind} ${name})`;
  return `that of the ${kind} ${name}${unresolved ? '' : ', which does not exist'}`;
}

/** "at most 60". */
export function condition(entity: Entity, positive: boolean): string {
  const isPattern = entity.operation === 'pattern match';
  const words = isPattern && entity.values.length === 1 ? spelled(entity.values[0] ?? '') : undefined;
  const operation = words ? 'equals' : entity.operation;
  const lead = OPERATIONS[operation]?.[positive ? 0 : 1] ?? `${positive ? '' : 'not '}${operation} `;
  if (words) return lead + words.map(shown).join(' or ');
  if (entity.account) return lead + accountWords(entity, entity.account);
  if (entity.values.length === 0) return lead + (entity.meaning ?? `the value of "${entity.variable ?? entity.name}"`);
  const likes = isPattern ? entity.values.map((value) => likeness(value)) : [undefined];
  if (likes.every((like) => like !== undefined)) return (positive ? '' : 'not ') + listed(likes, ' or ');
  const values = entity.values.map((value) => (isPattern ? short(value, 400) : shownFor(entity, value)));
  return lead + listed(values, entity.varCheck === 'all' ? ' and ' : ' or ');
}

function nameGlobs(pattern: string): string[] {
  const lead = /^\(*(\^|\\?\/)/.test(pattern) ? '' : '*';
  return asGlobs(pattern)?.map((glob) => (lead + glob).replace(/\*+/g, '*')) ?? [pattern];
}

/** The things that an object's entity selects. */
export function names(entity: Entity | undefined): string[] {
  if (!entity || entity.nil) return [];
  if (entity.values.length === 0) return [`<${entity.variable ?? entity.name}>`];
  if (entity.operation === 'pattern match') return entity.values.flatMap(nameGlobs);
  return entity.operation === 'equals' ? entity.values : [condition(entity, true)];
}

export function places(query: Query): string[] {
  const filepath = entityNamed(query, 'filepath');
  if (filepath) return names(filepath);
  const files = names(entityNamed(query, 'filename'));
  const below = depthOf(query) > 0 ? ' and below' : '';
  return names(entityNamed(query, 'path')).flatMap((path) =>
    files.length === 0 ? path + below : files.map((file) => `${path.replace(/\/$/, '')}/${file}${below}`),
  );
}

export function eachItem(items: Item[], describe: (item: Item) => string): string {
  const described = items.slice(0, MOST_LISTED).map(describe);
  const more = items.length - described.length;
  return [...new Set(described), ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}
