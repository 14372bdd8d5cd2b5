/** A check is a tree of ANDs and ORs. A route takes one option of each OR, and lists what is then needed. */
import { PACKAGE_TYPES, UNIT_TYPES } from '../../scap/oval/influence.js';
import type { TestView } from '../../scap/oval/types.js';
import { proseOf } from '../rule-text.js';
import type { Situation } from '../situation.js';
import type { Need } from './need.js';
import { entity } from '../../scap/oval/entities.js';
import { permissionsNeed } from './permissions.js';
import { placesOf, textObjects } from '../../scap/oval/places.js';
import { maskNeed, packageNeed, serviceNeed, sysctlNeed } from './system.js';
import { textNeed } from './text.js';

const MAX_ROUTES = 24;

/** The likeliest first. There is always at least one. */
export function routesOf(situation: Situation): Need[][] {
  const { tests } = situation;
  const unmet = tests.filter((test) => test.unmet);
  // Where the scanner is content and the setting is still not in effect, what it saw is set again, properly.
  const seen = tests.filter((test) => test.wanted && test.result === 'true' && test.items.length > 0 && !test.escape);
  const all = unmet.length > 0 ? branches(unmet, 0) : [seen.filter((test) => !isPackage(test) && test.type !== 'file')];
  const complying = all.filter((route) => !route.some((test) => test.escape));
  const routes = complying.length > 0 ? complying : [unmet.filter((test) => !test.escape)];
  return routes
    .map((route) => needsOf(route, situation))
    .toSorted((a, b) => Number(a.some((need) => need.doubtful)) - Number(b.some((need) => need.doubtful)));
}

function branches(tests: TestView[], depth: number): TestView[][] {
  const settled = tests.filter((test) => test.alternatives.length <= depth);
  const open = tests.filter((test) => test.alternatives.length > depth);
  const groups = (members: TestView[], by: 'choice' | 'option'): TestView[][] => {
    const numbers = [...new Set(members.map((test) => test.alternatives[depth]?.[by] ?? 0))].sort((a, b) => a - b);
    return numbers.map((number) => members.filter((test) => test.alternatives[depth]?.[by] === number));
  };
  const choices = groups(open, 'choice').map((choice) =>
    groups(choice, 'option').flatMap((option) => branches(option, depth + 1)),
  );
  return combinations(choices, MAX_ROUTES).map((picked) => [...settled, ...picked.flat()]);
}

/** Each way to pick one from every list, up to `limit` ways. */
export function combinations<T>(lists: T[][], limit: number): T[][] {
  return lists.reduce<T[][]>(
    (ways, options) => ways.flatMap((way) => options.map((option) => [...way, option])).slice(0, limit),
    [[]],
  );
}

const isPackage = (test: TestView): boolean => PACKAGE_TYPES.includes(test.type);
const isUnit = (test: TestView): boolean => UNIT_TYPES.includes(test.type);

function needsOf(route: TestView[], situation: Situation): Need[] {
  // A package brings the files to edit, and a service reads them when it starts.
  const stage = (test: TestView): number => Number(isUnit(test)) - Number(isPackage(test));
  const needs = route
    .filter((test) => !onlyAsksForFile(test, route))
    .toSorted((a, b) => stage(a) - stage(b))
    .map((test) => typedNeed(test, situation) ?? { say: test.words, candidates: [], keywords: [] });
  return [...new Map(needs.map((need) => [need.say, need])).values()];
}

/** That a file exists follows from setting a line in it. */
function onlyAsksForFile(test: TestView, route: TestView[]): boolean {
  if (test.type !== 'file' || test.states.length > 0 || test.existence === 'none_exist') return false;
  const edited = route.flatMap(textObjects).flatMap(placesOf);
  return test.objects.flatMap(placesOf).some((place) => edited.includes(place));
}

function typedNeed(test: TestView, situation: Situation): Need | undefined {
  if (isPackage(test)) return packageNeed(test);
  if (isUnit(test)) return serviceNeed(test, situation.tests.filter(isUnit), proseOf(situation.rule));
  if (test.type === 'symlink') return maskNeed(test);
  if (test.type === 'file') return permissionsNeed(test);
  const parameter = test.type === 'sysctl' ? test : runtimeTwin(test, situation.tests);
  return parameter ? sysctlNeed(parameter) : textNeed(test, situation);
}

/** For a test of the sysctl files, the test of the same parameter in the kernel: one step meets both. */
function runtimeTwin(test: TestView, tests: TestView[]): TestView | undefined {
  const patterns = [...test.objects, ...test.sources].flatMap((object) => entity(object, 'pattern')?.values ?? []);
  return tests.find((other) => {
    const key = other.type === 'sysctl' ? entity(other.objects[0], 'name')?.values[0] : undefined;
    return key !== undefined && patterns.some((pattern) => pattern.replaceAll('\\.', '.').includes(key));
  });
}
