/** GitLab's REST API, version 4. It talks to the configured address and no other. */
import { z } from 'zod';
import { Outage, Refusal } from '../errors.js';
import { causeOf, retryAfter } from '../support/remote.js';
import { oneLine } from '../support/text.js';

const PATIENCE_MS = 30_000;

export class Rejected extends Refusal {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(
      reason,
      'Check [gitlab] in the config. Its token needs the scope api, and the role that docs/gitlab.md names.',
    );
  }
}

export const inProject = (project: string, path: string): string => `projects/${encodeURIComponent(project)}/${path}`;

export class Gitlab {
  constructor(
    readonly url: string,
    readonly token: string,
    readonly signal: AbortSignal,
  ) {}

  async call<T>(method: string, path: string, schema: z.ZodType<T>, body?: object): Promise<T> {
    return (await this.send(method, path, schema, body)).value;
  }

  /** By `x-next-page`, since the totals are left out of long lists, and a `Link` may name another host. */
  async list<T>(path: string, query: Record<string, string>, schema: z.ZodType<T>): Promise<T[]> {
    const all: T[] = [];
    for (let page = 1, last = 0; page > last;) {
      const search = new URLSearchParams({ ...query, per_page: '100', page: String(page) });
      const { value, headers } = await this.send('GET', `${path}?${search.toString()}`, z.array(schema));
      all.push(...value);
      [last, page] = [page, Number(headers.get('x-next-page'))];
    }
    return all;
  }

  private async send<T>(
    method: string,
    path: string,
    schema: z.ZodType<T>,
    body?: object,
  ): Promise<{ value: T; headers: Headers }> {
    const asked = `${method} ${this.url}/api/v4/${path.split('?')[0]}`;
    let response: Response;
    let text: string;
    try {
      response = await fetch(`${this.url}/api/v4/${path}`, {
        method,
        headers: { 'private-token': this.token, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.any([this.signal, AbortSignal.timeout(PATIENCE_MS)]),
      });
      text = await response.text();
    } catch (error) {
      throw new Outage('GitLab', `${asked}: ${causeOf(error)}`);
    }
    const { ok, status, headers } = response;
    const said = `${asked}: HTTP ${status} ${oneLine(text.replaceAll(this.token, '[token]'), 200)}`;
    if (status === 429 || status >= 500) throw new Outage('GitLab', said, retryAfter(headers));
    if (!ok) throw new Rejected(status, said);
    try {
      return { value: schema.parse(JSON.parse(text)), headers };
    } catch {
      throw new Rejected(status, `${said}, which is not what GitLab answers`);
    }
  }
}
