/** Offers a skill's proven work as a merge request, and holds a blocker until that is merged. */
import { z } from 'zod';
import type { Blocker, Event } from '../journal/events.js';
import { Journal } from '../journal/store.js';
import { using } from '../support/using.js';
import { type Gitlab, inProject } from './client.js';

/** A branch of proven fixes. */
export interface Offer {
  project: string;
  branch: string;
  into: string;
  /** Its tip, unless it has nothing to merge. */
  commit?: string;
  /** Makes the branch at `url` that commit. It throws away no commit but those that it pushed itself. */
  push(url: string, token: string, signal: AbortSignal): Promise<void>;
}

const KEY = 'merge';
const requestSchema = z.object({ iid: z.int(), state: z.string(), sha: z.string().nullable(), web_url: z.string() });

/** Nothing once there is nothing to wait for. */
async function awaited(
  gitlab: Gitlab,
  offer: Offer,
  label: string,
): Promise<Pick<Blocker, 'reason' | 'wake'> | undefined> {
  const { project, branch, into, commit } = offer;
  if (!commit) return undefined;
  const [path, branches] = [inProject(project, 'merge_requests'), { source_branch: branch, target_branch: into }];
  const search = new URLSearchParams({
    ...branches,
    state: 'all',
    order_by: 'created_at',
    sort: 'desc',
    per_page: '1',
  });
  let [request] = await gitlab.call('GET', `${path}?${search.toString()}`, z.array(requestSchema));
  if (request?.sha !== commit) {
    await offer.push(`${gitlab.url}/${project}.git`, gitlab.token, gitlab.signal);
    const description = 'Each commit passed the check command. The journal has the story of each fix.';
    if (!request || request.state === 'merged' || request.state === 'closed')
      request = await gitlab.call('POST', path, requestSchema, {
        ...branches,
        title: 'Fix findings',
        description,
        labels: label,
      });
  }
  if (request.state === 'merged') return undefined;
  return request.state === 'closed'
    ? {
        reason: `${request.web_url} was closed and not merged`,
        wake: 'Reopen and merge it, or drop the fixes with `rollback`',
      }
    : { reason: `The fixes wait in ${request.web_url}`, wake: 'It is merged' };
}

export async function syncMergeRequest(gitlab: Gitlab, offer: Offer, home: string, label: string): Promise<void> {
  const wait = await awaited(gitlab, offer, label);
  using(new Journal(home), (journal) =>
    journal.update(({ blockers }): Event[] => {
      if (blockers.get(KEY)?.reason === wait?.reason) return [];
      if (!wait) return [{ type: 'unblocked', key: KEY, reason: 'No fix waits to be merged' }];
      const held = {
        key: KEY,
        kind: 'external',
        scope: 'service',
        state: 'BLOCKED_EXTERNAL',
        owner: 'reviewer',
      } as const;
      return [{ type: 'blocked', blocker: { ...held, ...wait }, items: [] }];
    }),
  );
}
