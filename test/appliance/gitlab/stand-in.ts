/** The part of GitLab that stigwright calls, as its API reference describes it. Git's own http-backend serves the pushes. */
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { scratch } from '../../skills/repo/sample.js';
import { serve } from '../model/fixtures.js';

export const TOKEN = 'glpat-of-the-test';
const [BOT, KIM] = [
  { id: 1, username: 'bot' },
  { id: 2, username: 'kim' },
];
const labelsIn = (text = '') => text.split(',').filter(Boolean);

/** `tier` is `premium`, `free` or `community`. It gives two entries a page, however many are asked for. */
export async function gitlab(tier = 'premium') {
  const root = scratch();
  const bare = join(root, 'team/app.git');
  execFileSync('git', ['init', '-q', '--bare', bare]);
  const tip = (branch) =>
    spawnSync('git', ['rev-parse', '-q', '--verify', branch], { cwd: bare }).stdout.toString().trim();
  const site = { issues: [], links: [], requests: [], calls: [], tip, fault: () => undefined, url: '' };

  function paged(all, query) {
    const page = Number(query.get('page') ?? 1);
    return [200, all.slice(2 * page - 2, 2 * page), { 'x-next-page': 2 * page < all.length ? `${page + 1}` : '' }];
  }
  const file = (list, entry) => [201, list[list.push({ iid: list.length + 1, state: 'opened', ...entry }) - 1]];
  const routes = {
    'GET user': () => [200, BOT],
    'GET users': (query) =>
      paged(
        [BOT, KIM].filter(({ username }) => username === query.get('username')),
        query,
      ),
    'GET issues': (query) => {
      const asked = ({ labels, author }) =>
        labels.includes(query.get('labels')) && `${author.id}` === query.get('author_id');
      return paged(site.issues.filter(asked), query);
    },
    'POST issues': (_, body) =>
      file(site.issues, { ...body, project_id: 7, author: BOT, labels: labelsIn(body.labels) }),
    'PUT issues/N': (_, { add_labels, remove_labels, state_event, ...rest }, iid) => {
      const issue = Object.assign(
        site.issues[iid - 1],
        rest,
        state_event === 'close' && { state: 'closed', closed_by: BOT },
      );
      issue.labels = [...new Set([...issue.labels, ...labelsIn(add_labels)])].filter(
        (one) => !labelsIn(remove_labels).includes(one),
      );
      return [200, issue];
    },
    'POST issues/N/links': (_, { link_type: type, target_issue_iid: to }, from) => {
      if (type === 'blocks' && tier !== 'premium') return [tier === 'free' ? 403 : 400, { message: 'Not here' }];
      if (site.links.some((link) => link.from === from && link.to === to)) return [409, { message: 'Linked already' }];
      return file(site.links, { from, to, type });
    },
    'GET merge_requests': (query) => {
      for (const request of site.requests) if (request.state === 'opened') request.sha = tip(request.source_branch);
      return paged(site.requests.toReversed(), query);
    },
    'POST merge_requests': (_, body) =>
      file(site.requests, {
        ...body,
        sha: tip(body.source_branch),
        web_url: `${site.url}/mr/${site.requests.length + 1}`,
      }),
  };

  function git(request, response, { pathname, search }, input) {
    if (!atob(request.headers.authorization?.slice(6) ?? '').endsWith(`:${TOKEN}`))
      return response.writeHead(401).end();
    const env = {
      ...{
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        REMOTE_USER: 'bot',
        PATH_INFO: pathname,
      },
      ...{
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input });
    const end = stdout.indexOf('\r\n\r\n');
    response
      .setHeader('content-type', /Content-Type: (.*)/.exec(stdout.toString('latin1', 0, end))[1])
      .end(stdout.subarray(end + 4));
  }

  site.url = await serve(async (request, response) => {
    const [url, input] = [new URL(request.url, site.url), await buffer(request)];
    if (!url.pathname.startsWith('/api/v4/')) return git(request, response, url, input);
    const path = url.pathname.replace(/^\/api\/v4\/(?:projects\/team%2F\w+\/)?/, '');
    const call = `${request.method} ${path.replace(/\d+/, 'N')}`;
    site.calls.push(call);
    const refusal =
      request.headers['private-token'] === TOKEN ? site.fault(call) : [401, { message: '401 Unauthorized' }];
    if (refusal === 'hang') return;
    const [status, body, headers] =
      refusal ?? routes[call](url.searchParams, input.length > 0 && JSON.parse(input), Number(/\d+/.exec(path)));
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  return Object.assign(site, { close: (issue) => Object.assign(issue, { state: 'closed', closed_by: KIM }) });
}
