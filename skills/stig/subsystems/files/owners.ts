/** A file cannot be given to a user or a group that the server lacks. */
import type { EntityView, TestView } from '../../scap/oval/types.js';
import { askParts } from '../evidence.js';
import { type Prerequisite, waitFor } from '../subsystem.js';

const FIND = `echo '== found'; getent -- "$1" "$2" | cut -d : -f 1; echo '== end'`;

/** Each lets a file pass. A test of offenders names them in the filters that leave a file out. */
function allowedBy({ existence, check, states, objects }: TestView): EntityView[] {
  const excluded = objects.flatMap(({ filters }) => filters.filter(({ action }) => action === 'exclude'));
  const conditions = existence === 'none_exist' ? excluded.flatMap(({ entities }) => entities) : states.flat();
  return check === 'none satisfy' ? [] : conditions.filter(({ name }) => name === 'user_id' || name === 'group_id');
}

export const ownerExists: Prerequisite = async ({ tests }, view) => {
  const allowed = tests
    .filter(({ escape }) => !escape)
    .map((test) => (test.type === 'file' && test.wanted ? allowedBy(test) : []));
  // Where a part of the rule asks for something else, that part may be all that fails.
  if (allowed.length === 0 || allowed.some((conditions) => conditions.length === 0)) return undefined;
  const missing = new Set<string>();
  for (const { account, operation } of allowed.flat()) {
    if (!account || operation !== 'equals') return undefined;
    const database = account.kind === 'user' ? 'passwd' : 'group';
    if ((await askParts(view, FIND, database, account.name))('found')) return undefined;
    missing.add(`${account.kind} ${account.name}`);
  }
  const wanted = [...missing].map((one) => `the ${one}`).join(' or ');
  return waitFor(
    `no-account:${[...missing].join().replaceAll(' ', ':')}`,
    `Its files must belong to ${wanted}, which this server does not have.`,
    `Make ${wanted}, and have the program that writes those files run under it. Or record a waiver.`,
  );
};
