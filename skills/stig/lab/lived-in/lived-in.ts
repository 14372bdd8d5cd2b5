/** What makes a plain guest a lived-in one. */
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { archiveOf } from '../../host/ssh/archive.js';
import type { Command } from '../../host/ssh/types.js';
import { recipe } from '../host.js';

export const LIVED_IN_PACKAGES = [
  ...['postgresql', 'libdbd-pg-perl', 'nginx', 'curl'],
  ...['slapd', 'ldap-utils', 'nslcd', 'libnss-ldapd', 'libpam-ldapd'],
];

/** Carries this folder's scripts into the guest, and runs move-in.sh among them. */
export async function livedInCommand(): Promise<Command> {
  const folder = recipe('lived-in');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.(?:sh|pl)$/.test(name));
  return {
    script: 'set -e; folder=$(mktemp -d); cd "$folder"; tar -xzmf -; bash move-in.sh; cd /; rm -r "$folder"',
    input: await archiveOf(Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]))),
    seconds: 1800,
  };
}
