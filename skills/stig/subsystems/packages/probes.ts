import { linesOf, script } from '../../host/ssh/scripts.js';
import { PACKAGE_TYPES } from '../../scap/oval/influence.js';
import {
  type Gap,
  type Probe,
  type View,
  NoAnswer,
  askParts,
  evidenceLines,
  namesTested,
  satisfied,
} from '../evidence.js';
import type { Precaution } from '../subsystem.js';
import type { TestView } from '../../scap/oval/types.js';

const MISSING = script(import.meta.url, 'missing.sh');

/** The package database goes on listing a package whose files somebody deleted. */
export const filesPresent: Probe = async (tests, view) => {
  if (!tests.every(({ type, escape }) => escape || PACKAGE_TYPES.includes(type))) return undefined;
  const names = new Set(satisfied(tests).flatMap((test) => test.items.flatMap((item) => item.name ?? [])));
  const gaps: Gap[] = [];
  for (const name of names) {
    const [first] = linesOf((await askParts(view, MISSING, name))('missing'));
    if (first) gaps.push({ text: `${name} is installed, but its ${first} is missing` });
  }
  return names.size > 0 ? { asked: "the package's files", gaps } : undefined;
};

/** A package may be only a name for another, which has the program and stays when the name is removed. */
async function othersOfItsKind(tests: TestView[], view: View): Promise<Gap[] | undefined> {
  const absent = tests.filter(({ existence, escape }) => existence === 'none_exist' && !escape);
  const names = absent.length === tests.length ? namesTested(absent, ['dpkginfo'], 'name') : [];
  if (names.length === 0 || !view.files.value('package:dpkg')) return undefined;
  const installed = linesOf(await view.ask("dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\\n'"))
    .map((row) => row.split(/[\s,]+/))
    .filter(([status]) => status === 'installed');
  return names.flatMap((name) =>
    installed
      .filter(([, other = '', ...provided]) => other.endsWith(`-${name}`) || provided.includes(name))
      .map(([, other = '']): Gap => ({
        text: `${other} is installed, and does what ${name} does`,
        cure: [{ step: 'package', name: other, state: 'removed' }],
      })),
  );
}

export const nothingInItsPlace: Probe = async (tests, view) => {
  const gaps = await othersOfItsKind(tests, view);
  return gaps && { asked: 'dpkg', gaps };
};

/** A removal that falls short would have to be undone, which needs a repository. */
export const removedWithItsKind: Precaution = async (tests, view) =>
  ((await othersOfItsKind(tests, view)) ?? []).flatMap(({ cure = [] }) => cure);

/** apt skips files by their names, and a later file overrides an earlier one. */
export const aptSettings: Probe = async (tests, view) => {
  const settings = evidenceLines(tests, /^\/etc\/apt\/apt\.conf/, view).flatMap(({ path, line }) => {
    const [, key, value = ''] = /^(\w[\w-]*::[\w:-]+)\s+"(.*)"\s*;/.exec(line) ?? [];
    return key ? { path, key, value } : [];
  });
  if (settings.length === 0) return undefined;
  const dump = linesOf((await view.ask('apt-config dump')).toLowerCase());
  if (!dump.includes('apt "";')) throw new NoAnswer(`apt-config says: ${dump[0]}`);
  const gaps = settings
    .filter(({ key, value }) => !dump.includes(`${key} "${value}";`.toLowerCase()))
    .map(({ path, key, value }) => ({
      text: `apt does not have ${key} "${value}", though ${path} sets it`,
      paths: [path],
    }));
  return { asked: 'apt-config', gaps };
};
