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
  /** The packages and the units without which it is not mounted. */
  names: string[];
  isMet(files: Files): boolean;
}

async function needsOf(view: View): Promise<Need[]> {
  const part = await askParts(view.server, REMOTE);
  const helped = linesOf(part('helped'))
    .map(words)
    .flatMap(([point = '', , name]): Need[] =>
      name ? [{ point, names: [name], isMet: (files) => files.value(`package:${name}`) !== undefined }] : [],
    );
  const starts = (files: Files): boolean => files.paths(/^\/etc\/systemd\/.*\.wants\/autofs\.service$/).length > 0;
  const automounted = linesOf(part('automounted')).map((point): Need => ({
    point,
    names: ['autofs', 'autofs.service'],
    isMet: starts,
  }));
  return [...helped, ...automounted];
}

const needing = (needs: Need[]): string =>
  `The server mounts ${someOf([...new Set(needs.map(({ point }) => point))], 10)}, which needs ${needs[0]?.names[0]}.`;

export const noMountNeedsIt: Prerequisite = async ({ tests, fix }, view) => {
  if (!/\b(?:remove|purge|erase|mask|disable)\b/.test(fix)) return undefined;
  const named = [...namesTested(tests, PACKAGE_TYPES, 'name'), ...namesTested(tests, UNIT_TYPES, 'unit')];
  if (named.length === 0) return undefined;
  const needs = (await needsOf(view)).filter(({ names }) => names.some((name) => named.includes(name)));
  return needs.length > 0 ? waitFor(`mounted:${needs[0]?.names[0]}`, needing(needs), CHOICES) : undefined;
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
