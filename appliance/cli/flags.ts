/** Options that several commands share. */
import type { Command } from 'commander';
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../errors.js';
import type { ItemRecord, State } from '../journal/state.js';
import { findItem } from '../journal/views.js';
import type { Opening } from '../skill.js';

export interface Reporting {
  json?: boolean;
}

export interface ContentOptions {
  content?: string;
  profile?: string;
  tailoring?: string;
}

/** A command that reports, in words or as JSON. */
export function reporting(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option('--json', 'print JSON');
}

export function withContentOptions(command: Command): Command {
  return command
    .option('--content <file>', "the content to check against, in place of the config's")
    .option('--profile <id>', "the content's profile, in place of the config's")
    .option('--tailoring <file>', "a tailoring file, in place of the config's");
}

export function existingFile(flag: string, path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return resolve(path);
  throw new Refusal(`${flag}: there is no file ${resolve(path)}.`, 'Check the path.');
}

export function contentFlags({ content, profile, tailoring }: ContentOptions): Opening['flags'] {
  return {
    content: content && existingFile('--content', content),
    tailoring: tailoring && existingFile('--tailoring', tailoring),
    profile,
  };
}

/** Every item that goes by this name: an alias may be shared. Refuses a name that means none. */
export function itemsNamed(state: State, name: string): ItemRecord[] {
  const wanted = name.trim().toLowerCase();
  const sharing = [...state.items.values()].filter(
    ({ item, listed }) => listed && item.aliases.some((alias) => alias.toLowerCase() === wanted),
  );
  return sharing.length > 1 ? sharing : [findItem(state, name)];
}
