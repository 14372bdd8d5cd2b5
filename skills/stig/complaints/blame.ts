/** Which changes a complaint points to. */
import type { Applied, Effect } from '../../../appliance/sdk.js';
import { SUBSYSTEMS } from '../subsystems/index.js';
import { addedLines } from '../subsystems/lines.js';
import { type Service, configures, liesIn } from '../subsystems/services/running.js';
import { gravityOf, pathsIn } from './templates.js';

export interface Said {
  text: string;
  /** Where the service that said it is known. */
  service?: Service;
}

type Change = Pick<Applied, 'resources' | 'effects'>;

const pathOf = (resource: string): string => resource.replace(/^file:/, '');
const merged = (path: string): string => path.replace(/^\/usr(?=\/(?:s?bin|lib\d*)\/)/, '');

/** It names what was changed, or something in a folder whose rights were. */
function named({ text }: Said, { effects, resources }: Change): string[] {
  const paths = pathsIn(text).map(merged);
  const isRefusal = gravityOf(text) === 'refusal';
  const listed = new Set(effects.map(({ resource }) => resource));
  // A package brings files and sets the rights of folders in passing.
  const own = effects.filter(({ summary, diff }) => diff ?? !summary.startsWith('created'));
  const isAbove = ({ resource, summary }: Effect): boolean =>
    isRefusal && /^(?:mode|owner) /.test(summary) && paths.some((path) => liesIn(path, merged(pathOf(resource))));
  const isNamed = (resource: string): boolean =>
    paths.includes(merged(pathOf(resource))) || (/^sysctl:/.test(resource) && text.includes(resource.slice(7)));
  const hasPackages = resources.some((resource) => resource.startsWith('package:'));
  return [
    ...own.filter((effect) => isNamed(effect.resource) || isAbove(effect)).map(({ resource }) => resource),
    ...resources.filter((resource) => !hasPackages && !listed.has(resource) && isNamed(resource)),
  ];
}

/** It is in the words of a subsystem that was changed. */
function inWordsOf({ text }: Said, { effects }: Change): string[] {
  return SUBSYSTEMS.flatMap(({ owns, refusals = [] }) =>
    refusals
      .filter(([said]) => said.test(text))
      .flatMap(([, changed]) =>
        effects.filter((effect) => {
          const { resource, summary, diff } = effect;
          if (!owns.test(resource)) return false;
          if (typeof changed === 'function') return changed(effect, text);
          return changed?.test([summary, ...addedLines(diff), ...addedLines(diff, '-')].join('\n')) ?? true;
        }),
      ),
  ).map(({ resource }) => resource);
}

/** The service's own configuration was edited. */
function reconfigured({ service }: Said, { effects }: Change): string[] {
  return effects.flatMap(({ resource, diff }) =>
    diff && service && configures(pathOf(resource), service) ? resource : [],
  );
}

/** Those with the best link to the complaint, each with the resources that make the link. */
export function likelyCauses<One extends { applied: Change }>(said: Said, changes: One[]): [One, string[]][] {
  for (const link of [named, inWordsOf, reconfigured]) {
    const linked = changes.map((one): [One, string[]] => [one, link(said, one.applied)]);
    const found = linked.filter(([, resources]) => resources.length > 0);
    if (found.length > 0) return found;
  }
  return [];
}
