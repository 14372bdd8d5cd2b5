/** The branch of fixes, for a merge request. Nothing here writes to the repository. */
import { type Finished, type Offer, Outage, execute } from '../../appliance/sdk.js';
import { readConfig } from './config.js';
import { GIT, GIT_SECONDS, environment } from './worktree.js';

export async function offerOf(table: unknown, configFile: string): Promise<Offer | undefined> {
  const { path, base, branch, merge_request: request } = readConfig(table, configFile);
  if (!request) return undefined;
  const ref = `refs/heads/${branch}`;
  const git = (args: string[], env = {}, signal = new AbortController().signal): Promise<Finished> =>
    execute([...GIT, ...args], { cwd: path, env: { ...environment(path), ...env }, seconds: GIT_SECONDS }, signal);
  const commit = (await git(['rev-parse', '--verify', '--quiet', ref])).stdout.trim();
  const differs = commit !== '' && (await git(['diff', '--quiet', `${base}...${commit}`, '--'])).code === 1;
  return {
    ...request,
    branch,
    commit: differs ? commit : undefined,
    async push(url, token, signal) {
      // In the environment, so that no list of processes shows it.
      const header = `Authorization: Basic ${Buffer.from(`stigwright:${token}`).toString('base64')}`;
      const settings = {
        GIT_CONFIG_KEY_0: 'http.extraHeader',
        GIT_CONFIG_VALUE_0: header,
        GIT_CONFIG_KEY_1: 'http.followRedirects',
        GIT_CONFIG_VALUE_1: 'false',
      };
      const env = { ...settings, GIT_CONFIG_COUNT: '2', GIT_TERMINAL_PROMPT: '0' };
      const [there = ''] = (await git(['ls-remote', url, ref], env, signal)).stdout.split('\t');
      // After a rollback, the branch there is ahead by commits that this one once had.
      const ours = (await git(['reflog', 'show', '--format=%H', ref, '--'])).stdout.split('\n');
      const force = there && ours.includes(there) ? [`--force-with-lease=${ref}:${there}`] : [];
      const { code, stderr } = await git(['push', '--quiet', ...force, url, `${commit}:${ref}`], env, signal);
      if (code !== 0) throw new Outage('GitLab', `${branch} could not be pushed to ${url}: ${stderr.trim()}`);
    },
  };
}
