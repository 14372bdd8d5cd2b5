/** A clone has no network, so it mounts nothing from other hosts. The server itself is asked what it has. */
import { someOf } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { PACKAGE_TYPES, UNIT_TYPES } from '../../scap/oval/influence.js';
import { type Files, type View, askParts, namesTested } from '../evidence.js';
import { words } from '../lines.js';
import { type Guard, type Prerequisite, waitFor } from '../subsystem.js';

const REMOTE = script(import.meta.url, 'remote.sh');
const CHOICES = 'Do without that file system, or record a waiver, which names it as a need of the mission.';

interface Need {
  point: string;
  /** The package or the service without which it is not mounted. */
  name: string;
  isMet(files: Files): boolean;
}

async function needsOf(view: View): Promise<Need[]> {
  const part = await askParts(view.server, REMOTE);
  const helped = linesOf(part('helped'))
    .map(words)
    .flatMap(([point = '', , name]): Need[] =>
      name ? [{ point, name, isMet: (files) => files.value(`package:${name}`) !== undefined }] : [],
    );
  const starts = (files: Files): boolean =>
    files.paths(/^\/etc\/systemd\/.*\.wants\/autofs\.service$/).length > 0 &&
    files.value('unit:autofs.service') !== undefined;
  const automounted = linesOf(part('automounted')).map((point): Need => ({
    point,
    name: 'autofs',
    isMet: starts,
  }));
  return [...helped, ...automounted];
}

const needing = (needs: Need[]): string =>
  `The server mounts ${someOf([...new Set(needs.map(({ point }) => point))], 10)}, which needs ${needs[0]?.name}.`;

export const noMountNeedsIt: Prerequisite = async ({ tests, fix }, view) => {
  if (!/\b(?:remove|purge|erase|mask|disable)\b/.test(fix)) return undefined;
  // A unit is tested by a pattern, such as ^autofs\.(service|socket)$.
  const units = namesTested(tests, UNIT_TYPES, 'unit').flatMap((unit) => /[\w-]+/.exec(unit) ?? []);
  const named = [...namesTested(tests, PACKAGE_TYPES, 'name'), ...units];
  if (named.length === 0) return undefined;
  const needs = (await needsOf(view)).filter(({ name }) => named.includes(name));
  return needs.length > 0 ? waitFor(`mounted:${needs[0]?.name}`, needing(needs), CHOICES) : undefined;
};

export const remoteMounts: Guard = {
  name: 'remote mounts',
  when: /^package:|autofs/,
  async learn(first) {
    const needs = (await needsOf(first)).filter((need) => need.isMet(first.files));
    return ({ files }) =>
      Promise.resolve(
        needs.filter((need) => !need.isMet(files)).map((need) => ({ text: needing([need]), choices: CHOICES })),
      );
  },
};
