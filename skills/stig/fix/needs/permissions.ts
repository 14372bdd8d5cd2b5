/** Needs about the mode, owner or group of files that the scanner has listed. */
import { isTrue } from '../../scap/oval/document.js';
import { MODE_BITS, removal } from '../../scap/oval/mode.js';
import { pathOf } from '../../scap/oval/recorded.js';
import type { EntityView, TestView } from '../../scap/oval/types.js';
import { among, list, shape, text } from '../grammar.js';
import type { Step } from '../../subsystems/steps.js';
import type { Need } from './need.js';
import { wantsNone } from './system.js';
import { entity, examples } from '../../scap/oval/entities.js';

/** Each condition, and whether a compliant file satisfies it. A test of offenders lists the files that do not. */
function conditionsOf(test: TestView): [EntityView, boolean][] {
  const listsOffenders = wantsNone(test);
  if (test.states.length > 0 && !listsOffenders) {
    return test.states.flat().map((condition) => [condition, test.check !== 'none satisfy']);
  }
  const filters = listsOffenders ? test.objects.flatMap((object) => object.filters) : [];
  return filters.flatMap(({ action, entities }) =>
    entities.map((condition): [EntityView, boolean] => [condition, action === 'exclude']),
  );
}

function modeWanted(conditions: [EntityView, boolean][]): string | undefined {
  const bits = conditions.filter(([{ name }]) => MODE_BITS.has(name));
  const wantedSet = ([{ values }, holds]: [EntityView, boolean]): boolean => isTrue(values[0]) === holds;
  if (bits.some((bit) => bit[0].name === 'sticky' && wantedSet(bit))) return 'a+t';
  const cleared = bits.filter((bit) => !wantedSet(bit));
  return removal(cleared.reduce((mask, [{ name }]) => mask | (MODE_BITS.get(name) ?? 0), 0)) || undefined;
}

/** A check looks up an account's number in /etc/passwd or /etc/group, and so gives away its name. */
function accountsNamed(test: TestView, database: string): string[] {
  return test.sources.flatMap((source) => {
    if (source.type === 'password') return database === 'passwd' ? examples(entity(source, 'username')) : [];
    if (!entity(source, 'filepath')?.values[0]?.includes(database)) return [];
    return /^\^([a-z_][\w\\-]*):/.exec(entity(source, 'pattern')?.values[0] ?? '')?.[1]?.replaceAll('\\', '') ?? [];
  });
}

function accountsWanted(test: TestView, field: string, database: string): string[] | undefined {
  const conditions = conditionsOf(test).filter(([{ name }]) => name === field);
  if (conditions.length === 0) return undefined;
  const accounts = conditions.flatMap(([{ operation, values, variable }, holds]) => {
    const named = variable === undefined ? [] : accountsNamed(test, database);
    if (operation === (holds ? 'equals' : 'not equal')) return named.length > 0 ? named : values;
    // Any system account will do, and root is the one that every system has.
    return operation.startsWith(holds ? 'less' : 'greater') ? ['0'] : [];
  });
  return [...new Set(accounts.map((account) => (account === '0' ? 'root' : account)))];
}

/** A check can name a group that this system's packages do not bring. Making it is then a step of the plan. */
function creation(test: TestView, field: string, name: string): Step[] {
  const unknown = conditionsOf(test).some(
    ([condition]) => condition.name === 'group_id' && condition.values.length === 0,
  );
  if (field !== 'group' || !unknown || !accountsNamed(test, 'group').includes(name)) return [];
  return [{ step: 'shell', script: `getent group ${name} || groupadd --system ${name}` }];
}

export function permissionsNeed(test: TestView): Need | undefined {
  const items = test.items.filter((item) => item.type?.[0] !== 'symbolic link');
  const paths = [...new Set(items.map(pathOf))].filter(Boolean);
  const mode = modeWanted(conditionsOf(test));
  const options = {
    mode: mode && [mode],
    owner: accountsWanted(test, 'user_id', 'passwd'),
    group: accountsWanted(test, 'group_id', 'group'),
  };
  const fields = Object.entries(options).filter((field): field is [string, string[]] => Boolean(field[1]?.length));
  if (paths.length === 0 || fields.length === 0) return undefined;
  const label = paths.length === 1 ? (paths[0] ?? '') : `${paths[0]} and ${paths.length - 1} more`;

  return {
    say: `${label}: needs ${fields.map(([field, values]) => `${field} ${values.join(' or ')}`).join(', or ')}.`,
    shapes: fields.map(([field]) => shape('permissions', { paths: list(among([label]), 1, 1), [field]: text(24) })),
    candidates: fields.flatMap(([field, values]) =>
      values.map((value) => ({
        steps: [...creation(test, field, value), { step: 'permissions' as const, paths, [field]: value }],
      })),
    ),
    keywords: ['chmod', 'chown', 'chgrp'],
    failing: { label, paths },
  };
}
