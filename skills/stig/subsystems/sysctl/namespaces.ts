import { linesOf, script } from '../../host/ssh/scripts.js';
import { askParts, subjectOf } from '../evidence.js';
import { type Prerequisite, waitFor } from '../subsystem.js';

const NAMESPACES = script(import.meta.url, 'namespaces.sh');

/** What has a user namespace keeps it, so the harm would show only at its next start. */
export const noUserNamespaces: Prerequisite = async ({ tests, warnings }, view) => {
  if (!/max_user_namespaces|unprivileged_userns/.test(subjectOf(tests))) return undefined;
  const users = linesOf((await askParts(view, NAMESPACES))('users'));
  if (users.length === 0) return undefined;
  return waitFor(
    'user-namespaces',
    [
      `Without user namespaces these would not start again: ${users.join(', ')}.`,
      ...warnings.map((text) => `The content warns: ${text}`),
    ].join(' '),
    'Set PrivateUsers=no for those services, and stop any rootless containers. Or record a waiver.',
  );
};
