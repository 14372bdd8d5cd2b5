import { entityNamed, type Entity, type Query } from './document.js';
import { depthOf } from './location.js';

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

/** "at most 60". A pattern that only spells out a word reads as that word. */
export function condition(entity: Entity, positive: boolean): string {
  const isPattern = entity.operation === 'pattern match';
  const words = entity.values.map((value) => /^(?:\(\?i\))?\^(?:\(\?i\))?([\w -]+)(?:\(\?-i\))?\$$/.exec(value)?.[1]);
  const spelled = isPattern && words.length > 0 && words.every((word) => word !== undefined);
  const operation = spelled ? 'equals' : entity.operation;
  const lead = OPERATIONS[operation]?.[positive ? 0 : 1] ?? `${positive ? '' : 'not '}${operation} `;
  const values = spelled
    ? words.map(shown)
    : entity.values.map((value) => (isPattern ? short(value, 400) : shown(value)));
  if (values.length === 0) return `${lead}the value of "${entity.variable ?? entity.name}"`;
  return lead + listed(values, entity.varCheck === 'all' ? ' and ' : ' or ');
}

/** A pattern for names as a shell would write it, where it is that simple. */
function asGlob(pattern: string): string {
  const glob = `${pattern.startsWith('^') ? '' : '*'}${pattern}`
    .replace(/^\^|\$$/g, '')
    .replace(/(?<!\\)(\.|\[\^\\?\/\]|\\S)[*+]/g, '*')
    .replace(/\\([./-])/g, '$1')
    .replace(/\*+/g, '*');
  return /^[\w/.*@ -]+$/.test(glob) ? glob : pattern;
}

/** The things that an object's entity selects. */
export function names(entity: Entity | undefined): string[] {
  if (!entity || entity.nil) return [];
  if (entity.values.length === 0) return [`<${entity.variable ?? entity.name}>`];
  if (entity.operation === 'pattern match') return entity.values.map(asGlob);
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
