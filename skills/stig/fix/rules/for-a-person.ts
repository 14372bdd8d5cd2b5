/** Failures that no fix should touch, told by what a rule's check reads, or failing that by its words. */
import type { Obstacle } from '../../../../appliance/sdk.js';
import type { Rule } from '../../scap/content/types.js';
import { ACCOUNTS } from '../../scap/oval/places.js';
import type { TestView } from '../../scap/oval/types.js';
import { namesTested, subjectOf, wantedText } from '../../subsystems/evidence.js';
import { waitFor } from '../../subsystems/subsystem.js';
import { testsOf } from './catalogue.js';

const OR_WAIVE = 'Or record a waiver under [[stig.waivers]].';

/** /dev/shm and its like lie in memory, and need no disk. */
const wantsFileSystem = (tests: TestView[]): boolean =>
  tests.some(({ type, wanted }) => type === 'partition' && wanted) &&
  tests.every(({ states, existence }) => states.length === 0 && existence !== 'none_exist') &&
  !namesTested(tests, ['partition'], 'mount_point').some((path) => /^\/(?:dev|run|proc|sys)\b/.test(path));

const readsAccounts = ({ sources }: TestView): boolean =>
  sources.some(
    ({ type, entities }) =>
      type === 'password' || entities.some(({ values }) => values.some((path) => ACCOUNTS.test(path))),
  );

/** It lists the files whose owner is none of the accounts or groups. */
const listsOrphans = (test: TestView): boolean =>
  test.type === 'file' &&
  test.objects.some(({ behaviors }) => behaviors.recurse_direction === 'down') &&
  readsAccounts(test) &&
  test.objects
    .flatMap(({ filters }) => filters.flatMap(({ action, entities }) => (action === 'exclude' ? entities : [])))
    .some(({ name, variable }) => /^(?:user|group)_id$/.test(name) && variable !== undefined);

/** What can only be chosen when the system is installed. */
const AT_INSTALL = [
  {
    key: 'partitioning',
    reads: wantsFileSystem,
    text: /(separate|its own) (partition|logical volume|file system)/i,
    reason: 'It needs a file system of its own, and repartitioning cannot be undone safely.',
    wake: 'Add a disk or a logical volume and move the data, or rebuild the VM with this layout. Or record a waiver.',
  },
  {
    key: 'disk-encryption',
    reads: (tests: TestView[]) => subjectOf(tests).includes('/etc/crypttab'),
    text: /\bLUKS\b|disk encryption/i,
    reason: 'Disks can only be encrypted when the system is installed.',
    wake: 'Rebuild the VM on encrypted volumes. Or record a waiver, for example where the storage beneath it encrypts.',
  },
  {
    key: 'fips-mode',
    reads: (tests: TestView[]) => /fips_enabled|fips=1/.test(subjectOf(tests)),
    text: /fips=1|fips-mode-setup|fips_enabled|dracut.{0,40}fips/i,
    reason: 'FIPS mode counts only when it is chosen at install time, so that every key is made under it.',
    wake: "Rebuild the VM with fips=1 on the installer's command line, and give stigwright an ECDSA or RSA key. Or record a waiver.",
  },
];

/** Where any fix would be a guess at who somebody is, or at what something is for. */
const JUDGEMENTS = [
  {
    key: 'shared-ids',
    reads: (tests: TestView[]) => tests.length > 0 && tests.every((test) => test.counts && readsAccounts(test)),
    title: /\b(?:unique|duplicate) (?:user|group|account)? ?(?:[UG]?IDs?|names?)\b|uniquely identify interactive/i,
    reason: 'Accounts or groups share a number or a name, and only a person knows whose each file is.',
    wake: 'Renumber or remove one of them, and give its files their owner.',
  },
  {
    key: 'unowned-files',
    reads: (tests: TestView[]) => tests.some(listsOrphans),
    title: /\bowned by a (?:user|group)$|\bvalid (?:group )?owner\b/i,
    reason: 'Files belong to an account or a group that does not exist, and only a person knows whose they are.',
    wake: 'Give them an owner, or delete them.',
  },
  {
    key: 'unauthorized-accounts',
    title: /\bauthorized local user|\b(?:unauthorized|unnecessary) accounts/i,
    reason: 'The guest has accounts that are not on the list, and removing one is for a person to do.',
    wake: 'Remove them, or add them to authorized_accounts under [stig.site].',
  },
  {
    key: 'vendor-support',
    title: /\bvendor.supported\b/i,
    reason: 'The check does not take this release for one that its vendor supports, and no setting changes that.',
    wake: 'Upgrade or replace the system.',
  },
];

export const wordsOf = (rule: Rule): string =>
  `${rule.title}. ${rule.description} ${rule.fixText}`.replace(/\s+/g, ' ');

export function forAPerson(rule: Rule): Obstacle | undefined {
  const tests = testsOf(rule.checks);
  const late = AT_INSTALL.find(({ reads, text }) => reads(tests) || (!rule.fix && text.test(wordsOf(rule))));
  if (late) return waitFor(`install:${late.key}`, late.reason, late.wake);
  const open = JUDGEMENTS.find(({ reads, title }) => (!rule.fix && reads?.(tests)) || title.test(rule.title));
  return open && waitFor(`judgement:${open.key}`, open.reason, `${open.wake} ${OR_WAIVE}`);
}

export const releaseTests = (tests: TestView[]): TestView[] =>
  tests.filter((test) => test.wanted && !test.escape && /^(?:\/etc\/)?[\w-]+-release\b/.test(wantedText([test])));

/** Some checks pass only on the releases that they list, such as those that were FIPS-certified when they were written. */
export function otherRelease(tests: TestView[]): Obstacle | undefined {
  const asked = releaseTests(tests).filter(({ states }) => states.length > 0);
  if (!asked.some(({ unmet }) => unmet) || asked.some(({ result }) => result === 'true')) return undefined;
  return waitFor(
    'judgement:other-release',
    'Its check passes only on certain releases, and this is none of them, so no fix could make it pass.',
    `Check it by hand, or use newer content. ${OR_WAIVE}`,
  );
}

/** Where the content's authors give no fix on purpose, and say why. */
export function withheldOnPurpose({ fix, warnings = [], unscored, shortId }: Rule): Obstacle | undefined {
  const warning = fix ? undefined : warnings.find((text) => unscored || /\bremediation\b/i.test(text));
  if (!warning) return undefined;
  return waitFor(
    `warning:${shortId}`,
    `The content has no fix for it, on purpose. It warns: ${warning}`,
    `Fix it by hand, or add "${shortId}" to stig.accept_warnings to have a fix tried all the same. ${OR_WAIVE}`,
  );
}

/** A script gives a verdict and no reasons, so there is nothing to derive a plan from, or to hold the model's to. */
export function checkedByScript({ fix, checkScript, shortId }: Rule): Obstacle | undefined {
  if (fix || !checkScript) return undefined;
  return waitFor(
    `script:${shortId}`,
    'The content has no fix for it, and its check is a script that does not say what it wants.',
    `Fix it by hand, or save your own fix as fixes/${shortId}.sh. ${OR_WAIVE}`,
  );
}

/** The rule shows a line that would pass, but what goes in it is for the site to say. */
export function onlyAnExample({ shortId }: Rule, doubt: string): Obstacle {
  return waitFor(
    `example:${shortId}`,
    doubt,
    `Write the line as this server needs it, by hand or in fixes/${shortId}.sh. ${OR_WAIVE}`,
  );
}
