/** Which effects on files a change's record can take back. It mirrors what the list-*.sh scripts list. */
import { everyOf } from '../subsystems/index.js';
import { effectsOfChange } from './effects.js';
import type { Effect, FileEffect } from '../shell/programs.js';
import { FRESH, NAME, isLiteral } from '../shell/text.js';

/** Modes and owners are recorded for all that lies here. */
export const LISTED = /^\/(?:etc|usr|s?bin|lib(?:64)?|opt|boot|var\/(?:log|lib\/aide))(?:\/|$)/;
const LISTED_TOPS = new RegExp(`^/(?:[^/${NAME}]*|(?:root|home|srv|var)(?:/[^/${NAME}]+){1,2})$`);
const NO_FILE = /^\/(?:dev\/(?:null|std(?:out|err)|tty|fd\/\d+)$|proc\/sys\/)/;
const UNTIL_BOOT = /^\/(?:run|tmp)\//;

let kept: RegExp | undefined;

/** A star in a subsystem's pattern is one name, and never several. */
function sourceOf(pattern: string): string {
  return pattern.replaceAll('.', '\\.').replaceAll('[!', '[^').replaceAll('*', `[^/${NAME}]*`);
}

/** Every version of a file here is kept. */
function isKept(path: string): boolean {
  kept ??= new RegExp(`^(?:/etc/.|(?:${everyOf('keeps').map(sourceOf).join('|')})(?:/|$))`);
  return kept.test(path);
}

/** `written` holds the files that the change writes itself, which are its own to delete from /tmp. */
function isCovered({ does, path }: FileEffect, written: Set<string>): boolean {
  if (!path.startsWith('/')) return false;
  // The boot loader's programs lie among its configuration, and no copy is kept of them.
  if (does === 'delete' && path.startsWith('/boot/') && !isLiteral(path)) return false;
  if (isKept(path) || path.includes(FRESH) || does === 'create') return true;
  if (does === 'set rights')
    return LISTED.test(path) || LISTED_TOPS.test(path) || (UNTIL_BOOT.test(path) && isLiteral(path));
  if (does === 'write')
    return NO_FILE.test(path) || /^\/run\/[\w-]+\.d\//.test(path) || (UNTIL_BOOT.test(path) && isLiteral(path));
  return UNTIL_BOOT.test(path) && written.has(path);
}

/** What a change may do that its record could not take back. */
export function uncovered(change: Parameters<typeof effectsOfChange>[0]): Effect[] {
  const effects = effectsOfChange(change);
  const own = effects.flatMap((one) => ('path' in one && one.does !== 'delete' && isLiteral(one.path) ? one.path : []));
  const written = new Set(own);
  return effects.filter((effect) => 'beyond' in effect || !isCovered(effect, written));
}
