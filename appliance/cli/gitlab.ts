/** The watchdog's rounds with GitLab. They go on beside its looks, so a GitLab that hangs holds up no alarm. */
import { dirname, resolve } from 'node:path';
import type { Config } from '../config.js';
import { Outage, messageOf } from '../errors.js';
import { Gitlab } from '../gitlab/client.js';
import type { GitlabConfig } from '../gitlab/config.js';
import { Issues } from '../gitlab/issues.js';
import { syncMergeRequest } from '../gitlab/merge-request.js';
import { readKey } from '../support/remote.js';
import type { Alarm } from '../service/watchdog/watch.js';
import { HOUR } from '../support/clock.js';
import { oneLine } from '../support/text.js';
import { everyTarget, membersOf } from './fleet.js';
import { note } from './output.js';
import { loadSkill } from './skills.js';

export class GitlabRounds {
  private going?: Promise<void>;
  private notBefore = 0;
  private failure?: { since: number; text: string };

  constructor(
    private readonly config: Config,
    private readonly settings: GitlabConfig,
    private readonly signal: AbortSignal,
  ) {}

  /** Begins a round, unless one is going on or GitLab has asked for a pause. It never rejects. */
  next(): Promise<void> {
    if (performance.now() < this.notBefore) return Promise.resolve();
    return (this.going ??= this.round()
      .then(
        () => void (this.failure = undefined),
        (error: unknown) => this.failed(error),
      )
      .finally(() => (this.going = undefined)));
  }

  /** A short outage wakes nobody. */
  alarms(now: number): Alarm[] {
    if (!this.failure || now - this.failure.since < HOUR) return [];
    return [{ key: `gitlab ${this.failure.since}`, kind: 'gitlab', target: '', text: this.failure.text }];
  }

  private async round(): Promise<void> {
    const { config, settings, signal } = this;
    const token = readKey(resolve(dirname(config.file), settings.token_file), 'token_file', 'gitlab');
    const gitlab = new Gitlab(settings.url, token, signal);
    const issues = new Issues(gitlab, settings);
    await issues.sync(() => membersOf(config));
    for (const warning of issues.warnings) note(`stigwright: ${warning}`);
    for (const [name, { located, table, home }] of await everyTarget(config)) {
      const offer = await (await loadSkill(located)).offer?.(table, config.file);
      // Read after the offer, so that its commit is not that of a run which has begun meanwhile.
      const member = offer && (await membersOf(config)).find((one) => one.name === name);
      if (offer && !member?.running && member?.card?.settled)
        await syncMergeRequest(gitlab, offer, home, settings.label);
    }
  }

  private failed(error: unknown): void {
    if (this.signal.aborted) return;
    const text = oneLine(`GitLab is not up to date: ${messageOf(error)}`, 900);
    if (text !== this.failure?.text) note(`stigwright: ${text}`);
    this.failure = { since: this.failure?.since ?? Date.now(), text };
    if (error instanceof Outage) this.notBefore = performance.now() + Math.min(error.retryMs ?? 0, HOUR);
  }
}
