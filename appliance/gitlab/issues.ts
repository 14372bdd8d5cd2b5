/** Keeps one issue for each blocker. All that it remembers is in the issues, so it can be cut off at any point. */
import { z } from 'zod';
import { type Decider, journalRuling } from '../fleet/decide.js';
import { type Decision, type Member, decisionsOf } from '../fleet/fleet.js';
import { sha256 } from '../support/digest.js';
import { type Gitlab, Rejected, inProject } from './client.js';
import type { GitlabConfig } from './config.js';
import { type Wanted, blockerIssue, targetIssue } from './texts.js';

const userSchema = z.object({ id: z.int(), username: z.string() });
const issueSchema = z.object({
  iid: z.int(),
  project_id: z.int(),
  state: z.string(),
  description: z.string().nullable(),
  labels: z.array(z.string()),
  closed_by: userSchema.nullish(),
});

type Issue = z.output<typeof issueSchema>;

const MARK = /<!-- stigwright (\S+) (\S+) -->$/;
const markOf = ({ description }: Issue): string[] => MARK.exec(description?.trimEnd() ?? '')?.slice(1) ?? [];

/** A question is no blocker, and an outage or a merge request ends by itself. */
function hasIssue({ kind, items, choices }: Decision): boolean {
  return kind !== 'question' && (items.length > 0 || choices.length > 0);
}

export class Issues {
  /** By key. */
  private readonly open = new Map<string, Issue>();
  private readonly users = new Map<string, number | undefined>();
  /** The free tier has only `relates_to`. */
  private linkType = 'blocks';
  readonly warnings: string[] = [];

  constructor(
    private readonly gitlab: Gitlab,
    private readonly config: GitlabConfig,
  ) {}

  /** `look` gives the targets as they are now. */
  async sync(look: () => Promise<(Decider & Pick<Member, 'running'>)[]>): Promise<void> {
    const me = await this.gitlab.call('GET', 'user', userSchema);
    // Only its own, so that nobody wakes an item by filing a look-alike.
    const query = { labels: this.tracked, author_id: String(me.id), state: 'all', order_by: 'created_at', sort: 'asc' };
    for (const issue of await this.gitlab.list(this.path('issues'), query, issueSchema)) {
      const [key = ''] = markOf(issue);
      if (issue.state === 'closed') await this.finish(issue, this.wake(key, issue, await look()));
      else this.open.set(key, issue);
    }
    const members = await look();
    const decisions = decisionsOf(members).filter(hasIssue);
    const wanted = [
      ...[...new Set(decisions.flatMap(({ targets }) => targets))].map(targetIssue),
      ...decisions.map((decision) => blockerIssue(decision, this.config.dashboard)),
    ];
    for (const one of wanted) await this.write(one);
    // A run takes its blockers up again, and an unreadable journal may still hold some.
    if (members.some(({ running, card }) => running || !card)) return;
    const keys = new Set(wanted.map(({ key }) => key));
    for (const [key, issue] of this.open) if (!keys.has(key)) await this.finish(issue, 'cleared');
  }

  private get tracked(): string {
    return `${this.config.label}-open`;
  }

  private path(path: string): string {
    return inProject(this.config.project, path);
  }

  private wake(decision: string, { closed_by: closer }: Issue, members: Decider[]): string {
    const wait = decisionsOf(members).find((one) => one.decision === decision);
    if (!wait) return 'cleared';
    const choice = wait.choices.includes('lift') ? 'lift' : 'reopen';
    journalRuling(members, { decision, choice }, `${closer?.username ?? 'someone'} in GitLab`);
    return 'woken';
  }

  private async finish(issue: Issue, result: string): Promise<void> {
    const labels = this.relabel(issue, ['state::done', `result::${result}`], [this.tracked]);
    await this.edit(issue, { ...labels, ...(issue.state !== 'closed' && { state_event: 'close' }) });
  }

  /** On the free tier a scoped label does not push out the others of its scope. */
  private relabel({ labels }: Issue, add: string[], remove: string[] = []): object {
    const stale = labels.filter((label) => /^(?:state|result)::/.test(label) && !add.includes(label));
    return { add_labels: add.join(), remove_labels: [...stale, ...remove].join() };
  }

  private async write(wanted: Wanted): Promise<void> {
    const { key, title, description, state, owner, blocks } = wanted;
    const version = sha256(JSON.stringify(wanted)).slice(0, 12);
    const text = (mark: string): string => `${description}\n\n<!-- stigwright ${key} ${mark} -->`;
    const issue =
      this.open.get(key) ??
      (await this.gitlab.call('POST', this.path('issues'), issueSchema, {
        ...{ title, description: text(blocks.length > 0 ? 'unlinked' : version), confidential: true },
        labels: [this.config.label, this.tracked, `state::${state}`].join(),
        assignee_id: await this.assignee(owner),
      }));
    this.open.set(key, issue);
    if (markOf(issue)[1] === version) return;
    for (const blocked of blocks.flatMap((other) => this.open.get(other) ?? [])) await this.link(issue, blocked);
    await this.edit(issue, { title, description: text(version), ...this.relabel(issue, [`state::${state}`]) });
  }

  private edit({ iid }: Issue, changes: object): Promise<Issue> {
    return this.gitlab.call('PUT', this.path(`issues/${iid}`), issueSchema, changes);
  }

  private async link(issue: Issue, blocked: Issue): Promise<void> {
    const link = { target_project_id: blocked.project_id, target_issue_iid: blocked.iid, link_type: this.linkType };
    try {
      await this.gitlab.call('POST', this.path(`issues/${issue.iid}/links`), z.unknown(), link);
    } catch (error) {
      const status = error instanceof Rejected ? error.status : 0;
      // They are linked already, or one has as many links as GitLab allows.
      if (status === 409 || status === 422) return;
      // The Community Edition does not know the type, and the free tier has no licence for it.
      if (this.linkType !== 'blocks' || (status !== 400 && status !== 403)) throw error;
      this.linkType = 'relates_to';
      await this.link(issue, blocked);
    }
  }

  private async assignee(owner: string | undefined): Promise<number | undefined> {
    if (owner === undefined) return undefined;
    const assignees = new Map(Object.entries(this.config.assignees));
    const username = assignees.get(owner) ?? assignees.get('*');
    if (username === undefined) return undefined;
    if (!this.users.has(username)) {
      const [user] = await this.gitlab.list('users', { username }, userSchema);
      if (!user) this.warnings.push(`GitLab has no user "${username}", so the issues of ${owner} have no assignee.`);
      this.users.set(username, user?.id);
    }
    return this.users.get(username);
  }
}
