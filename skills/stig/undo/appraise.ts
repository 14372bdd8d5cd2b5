/** What a change means for a server in service, and whether it fits a server that it was not rehearsed on. */
import { type Appraisal, type Change, type Effect as Observed, someOf } from '../../../appliance/sdk.js';
import { StepsBody } from '../subsystems/steps.js';
import { SUBSYSTEMS, triggered, whyGenerated } from '../subsystems/index.js';
import { LISTED, uncovered } from './coverage.js';
import { tell } from './tell.js';
import { BUSY } from './inventory.js';
import { type ChangeRecord, type FileDelta, changedPackages, resourcesOf, sameContent } from './record.js';
import type { Effect, FileEffect } from '../shell/programs.js';
import { ANY, isLiteral, shown } from '../shell/text.js';

export const ABSENT = 'absent';
const ACCOUNTS = /^\/etc\/(?:passwd|group|g?shadow|sub[ug]id)-?$/;

const BOOKKEEPING = /^\/(?:var\/lib|usr\/share)\//;

const changesContent = ({ before, after }: FileDelta): boolean => !(before && after && sameContent(before, after));

/** Copies that tools leave, and files that are made from others, differ between hosts and decide nothing. */
function isDerived(path: string): boolean {
  return (
    ACCOUNTS.test(path) ||
    /^\/boot\/|^\/var\/lib\/dpkg\/|^\/etc\/audit\/audit\.rules|(?:~|\.bak|\.old)$/.test(path) ||
    whyGenerated({ path, real: path }) !== undefined
  );
}

function whyIrreversible({ files, others }: ChangeRecord, packages: boolean): string | undefined {
  const named = (wanted: (delta: ChangeRecord['others'][number]) => unknown): string =>
    someOf(
      others.filter(wanted).map(({ resource }) => resource.replace(/^\w+:/, '')),
      3,
    );
  const upgraded = named(({ resource, before, after }) => resource.startsWith('package:') && before && after);
  if (upgraded) return `it upgrades ${upgraded}`;
  const unlisted = named(({ resource }) => resource.startsWith('unlisted:'));
  if (unlisted) return `no earlier state is kept of ${unlisted}`;
  const lost = packages
    ? []
    : files.filter((delta) => delta.before?.type === 'f' && !delta.before.digest && changesContent(delta));
  return lost.length > 0
    ? `no copy is kept of ${someOf(
        lost.map(({ path }) => path),
        3,
      )}`
    : undefined;
}

const VERBS: Record<FileEffect['does'], [verb: string, lacking: string]> = {
  delete: ['deletes', 'copy'],
  write: ['writes', 'copy'],
  create: ['makes', 'record'],
  'set rights': ['sets the mode or owner of', 'record'],
};

/** A deletion is named before anything else, since it is what a person must weigh most. */
function reasonAmong(effects: Effect[]): string | undefined {
  const effect = effects.find((one) => 'does' in one && one.does === 'delete') ?? effects[0];
  if (!effect || 'beyond' in effect) return effect?.beyond;
  const [verb, lacking] = VERBS[effect.does];
  return effect.path.includes(ANY)
    ? `it ${verb} files that are only known when it runs, so it may be that no ${lacking} is kept`
    : `it ${verb} ${shown(effect.path)}, of which no ${lacking} is kept`;
}

/** Of a change that has not been made yet. What cannot be read from it counts as irreversible. */
export function appraiseWords(change: Change): Appraisal {
  return { restarts: [], affects: [], versions: {}, irreversible: reasonAmong(uncovered(change)) };
}

/**
 * A record shows only what happened in the places that are watched, and a clone may lack a file that the server has.
 * So the change's own words still count, except where the record would have shown the harm.
 */
function unwitnessed(change: Change, packages: boolean): Effect[] {
  const isWatched = (path: string): boolean => isLiteral(path) && !BUSY.test(path) && LISTED.test(path) && !packages;
  return uncovered(change).filter(
    (effect) => 'beyond' in effect || effect.does === 'delete' || (effect.does === 'write' && !isWatched(effect.path)),
  );
}

export function appraiseRecord(record: ChangeRecord, change?: Change, effects: Observed[] = []): Appraisal {
  const packages = changedPackages(record);
  // A package's own new files say nothing of who will notice it.
  const resources = resourcesOf({ ...record, files: record.files.filter(({ before }) => before ?? !packages) });
  const units = record.others
    .filter(({ resource }) => resource.startsWith('unit:'))
    .map(
      ({ resource, before, after }) =>
        `${resource.slice('unit:'.length)} (${!before ? 'started' : after ? 'restarted' : 'stopped'})`,
    );
  const brought = record.files.filter(({ path, before }) => packages && !before && path.startsWith('/etc/'));
  const edited = packages
    ? []
    : record.files.filter((delta) => (delta.before ?? delta.after)?.digest && changesContent(delta));
  const removes = record.others.some(({ resource, after }) => resource.startsWith('package:') && after === undefined);
  const affects = SUBSYSTEMS.flatMap(({ owns, affects }) =>
    affects && resources.some((resource) => owns.test(resource) && !resource.startsWith('file:/var/lib/'))
      ? affects
      : [],
  );
  // A package that the change names goes before those that came with it.
  const isNamed = ({ resource }: Observed): number =>
    Number(change?.text.split(/[^\w.+-]+/).includes(resource.replace(/^package:/, '')));
  const named = effects.toSorted((a, b) => isNamed(b) - isNamed(a));
  const reread = effects
    .filter(({ resource }) => resource.startsWith('unit:') && !resources.includes(resource))
    .map(({ resource, summary }) => `${resource.slice('unit:'.length)} (${summary})`);
  return {
    does: tell(named, (path) => isDerived(path) || BOOKKEEPING.test(path), affects),
    restarts: [
      ...units,
      ...reread,
      ...triggered('activate', resourcesOf(record)).map(({ name }) => `${name} (reloaded)`),
    ],
    affects,
    irreversible: whyIrreversible(record, packages) ?? (change && reasonAmong(unwitnessed(change, packages))),
    undoLimit: removes
      ? 'as long as a repository has the package, or on Debian and Ubuntu the copy that is kept of it'
      : undefined,
    ...(brought.length > 0 && { brought: Object.fromEntries(brought.map(({ path }) => [`file:${path}`, [ABSENT]])) }),
    versions: Object.fromEntries(
      edited
        .filter(({ path }) => !isDerived(path))
        .map(({ path, before, after }) => [`file:${path}`, [before?.digest ?? ABSENT, after?.digest ?? ABSENT]]),
    ),
  };
}

/** Such a change sets values, and leaves the rest of each file as it finds it. */
export function isByStructure({ body }: Change): boolean {
  return StepsBody.safeParse(body).data?.steps.every(({ step }) => step !== 'shell' && step !== 'write_file') ?? false;
}
