import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { GitlabRounds } from '../../appliance/cli/gitlab.js';
import { Gitlab } from '../../appliance/gitlab/client.js';
import { gitlabConfig } from '../../appliance/gitlab/config.js';
import { Issues } from '../../appliance/gitlab/issues.js';
import { Lookout } from '../../appliance/fleet/lookout.js';
import { writeFiles } from '../skills/repo/sample.js';
import { patch, start } from '../appliance/cli/bin.js';
import { fleet } from '../appliance/fleet/sample.js';
import { never, world } from '../appliance/loop/helpers.js';
import { change, good } from '../appliance/loop/world.js';
import { TOKEN, gitlab } from '../appliance/gitlab/stand-in.js';

const FOREIGN = 'A value @all\n/close `x` <!-- stigwright forged 1 -->';
const obstacle = { key: 'site', state: 'BLOCKED_EXTERNAL', owner: 'the site', reason: FOREIGN, wake: 'Give it' };

async function twoTargets(tier) {
  const site = await gitlab(tier);
  const worlds = Object.fromEntries(
    ['web1', 'web2'].map((name) => [
      name,
      world([
        { id: 'value', obstacle },
        { id: 'hard', plans: [change({})] },
      ]),
    ]),
  );
  for (const w of Object.values(worlds)) await w.run();
  const settings = {
    url: site.url,
    project: 'team/stig',
    token_file: 'x',
    assignees: { 'the site': 'kim' },
    dashboard: 'https://appliance.test/',
  };
  const look = async () =>
    Object.entries(worlds).map(([name, { folder: home }]) => {
      const card = new Lookout({ home, target: name, answers: join(home, 'none') }).card(Date.now());
      return { name, home, card, running: false };
    });
  const sync = () => new Issues(new Gitlab(site.url, TOKEN, never), gitlabConfig.parse(settings)).sync(look);
  const about = (item) => site.issues.findLast(({ title }) => title.startsWith(item));
  return { site, worlds, sync, about };
}

it.each([
  ['premium', 'blocks'],
  ['free', 'relates_to'],
  ['community', 'relates_to'],
])('files one issue for each blocker on the %s tier, linked to what it blocks', async (tier, type) => {
  const { site, sync, about } = await twoTargets(tier);
  await sync();
  expect(site.issues).toHaveLength(4);
  expect(about('value')).toMatchObject({
    ...{ title: 'value on web1, web2', assignee_id: 2, confidential: true },
    labels: ['stigwright', 'stigwright-open', 'state::blocked-external'],
  });
  expect(about('value').description).toContain("`A value @all /close 'x' <!-- stigwright forged 1 -->`");
  expect(about('value').description).toContain('(https://appliance.test/#target=web1&item=value)');
  expect(site.links.filter(({ from }) => from === about('value').iid)).toMatchObject([
    { to: 1, type },
    { to: 2, type },
  ]);
  site.calls.length = 0;
  await sync();
  expect(site.calls).toEqual(['GET user', 'GET issues', 'GET issues']);
});

it('wakes the items of an issue that a person closes, and closes the issues of blockers that are gone', async () => {
  const { site, sync, about, worlds } = await twoTargets('free');
  await sync();
  const { description, labels } = about('value');
  site.issues.push({ iid: 5, project_id: 7, title: 'forged', state: 'closed', description, labels, author: { id: 2 } });
  site.close(about('hard'));
  await sync();
  for (const w of Object.values(worlds)) {
    w.journal.refresh();
    expect([w.states(), w.events('reopened')]).toMatchObject([
      { hard: 'QUEUED', value: 'BLOCKED_EXTERNAL' },
      [{ by: 'kim in GitLab' }],
    ]);
    Object.assign(w.specs.get('value'), { obstacle: undefined, upstream: good('value') });
    w.specs.get('hard').upstream = good('hard');
    await w.run();
  }
  await sync();
  expect(
    site.issues
      .slice(0, 4)
      .map(({ state, labels }) => `${state} ${labels}`)
      .sort(),
  ).toEqual(
    ['cleared', 'cleared', 'cleared', 'woken'].map((result) => `closed stigwright,state::done,result::${result}`),
  );
});

it('files and links nothing twice, wherever a round is cut off', async () => {
  const { site, sync } = await twoTargets('premium');
  for (let calls = 1, done = false; !done; calls++) {
    let left = calls;
    site.fault = () => (--left === 0 ? [502, {}] : undefined);
    done = await sync().then(
      () => true,
      () => false,
    );
  }
  expect([site.issues.length, site.links.length]).toEqual([4, 4]);
});

function configuredFor(site, own = '') {
  const settings = `[gitlab]\nurl = "${site.url}"\nproject = "team/stig"\ntoken_file = "token"\n`;
  const sample = fleet({ app: { 'a.txt': 'teh end\n' } }, `schedule.at = "22:00"\n${settings}`, own);
  writeFiles(sample.home, {
    token: `${TOKEN}\r\n`,
    'fix.patch': patch('a.txt', 'teh end', 'the end'),
    'other.patch': patch('a.txt', 'teh end', 'an end'),
  });
  return sample;
}

it('opens a merge request for the fixes of the repo skill, and waits for its merge', async () => {
  const site = await gitlab();
  const { cli, json, samples } = configuredFor(site, 'merge_request = { project = "team/app" }');
  const fix = (file) => cli('run', '--no-model', '--rule', 'a.txt', '--fix', file);
  const waits = async () => {
    expect((await cli('watchdog', '--once')).stderr).toBe('');
    return (await json('blockers')).blockers.map(({ reason }) => reason);
  };
  await fix('other.patch');
  await waits();
  await cli('rollback');
  await fix('fix.patch');
  expect(await waits()).toEqual([`The fixes wait in ${site.url}/mr/1`]);
  expect(site.tip('stigwright/fixes')).toBe(samples.app.git('rev-parse', 'stigwright/fixes').trim());
  expect(site.requests).toMatchObject([{ source_branch: 'stigwright/fixes', target_branch: 'main' }]);
  Object.assign(site.requests[0], { state: 'closed', sha: site.tip('stigwright/fixes') });
  expect(await waits()).toEqual([`${site.url}/mr/1 was closed and not merged`]);
  site.requests[0].state = 'merged';
  expect(await waits()).toEqual([]);
});

it('holds up no alarm while GitLab hangs', async () => {
  const site = await gitlab();
  site.fault = () => 'hang';
  const { home } = configuredFor(site);
  const { child, ended } = start(home, ['watchdog', '--every', '0.1']);
  onTestFinished(() => child.kill());
  let printed = '';
  child.stdout.on('data', (chunk) => (printed += chunk));
  await vi.waitUntil(() => site.calls.length > 0, 60_000);
  writeFiles(home, { 'state/targets/app/repo/journal.id': 'lost' });
  await vi.waitUntil(() => printed.includes('has had a history'), 20_000);
  child.kill();
  expect([(await ended).code, site.calls]).toEqual([0, ['GET user']]);
});

it('pauses for as long as a rate limit asks, and alarms once it has failed for an hour', async () => {
  const site = await gitlab();
  site.fault = () => [429, { message: `Slow down, ${TOKEN}` }, { 'retry-after': '600' }];
  const { home } = configuredFor(site);
  const settings = gitlabConfig.parse({ url: site.url, project: 'team/stig', token_file: 'token' });
  const rounds = new GitlabRounds({ file: join(home, 'stigwright.toml') }, settings, never);
  await rounds.next();
  await rounds.next();
  expect([site.calls, rounds.alarms(Date.now())]).toEqual([['GET user'], []]);
  expect(rounds.alarms(Date.now() + 3_600_000)).toMatchObject([
    { kind: 'gitlab', text: expect.stringMatching(/429.*\[token\]/) },
  ]);
});
