import { expect, it } from 'vitest';
import { Declined, Outage } from '../../../appliance/errors.js';
import { postMortem } from '../../../appliance/evidence/post-mortem.js';
import { requestStop } from '../../../appliance/loop/operations.js';
import { configured, start } from './bin.js';
import { speller } from '../web/speller.js';
import { at, world } from '../loop/helpers.js';
import { change, fixable, good } from '../loop/world.js';

it('records a change that reported an error and worked as a false negative', async () => {
  const w = world([{ id: 'noisy', upstream: change({ noisy: 'ok' }, { status: 'error' }) }, ...fixable(1)]);
  await w.run();
  expect([w.item('noisy').fix.triage, w.item('item0').fix.triage]).toEqual(['false_negative', undefined]);
  expect(JSON.stringify(postMortem(w.item('noisy'), w.journal.state, String))).toContain('False negative');
});

it('stores the cursor, and `status` shows where a killed run was', async () => {
  const { home, cli, json } = configured(
    { 'a.txt': 'teh end\n' },
    (await speller(() => new Promise(() => {}))).settings,
  );
  const { child, ended } = start(home, ['run']);
  await expect.poll(async () => (await json('status')).cursor?.step, { timeout: 60_000 }).toBe('model');
  child.kill('SIGKILL');
  await ended;
  expect((await cli('status')).stdout).toMatch(/At: default, a\.txt\S*, step model, since/);
  await cli('run', '--no-model');
  expect((await json('status')).cursor).toBeUndefined();
});

it('takes an unchecked change back although the journal can no longer be written', async () => {
  const w = world(fixable(1));
  at(w, 'apply', () => {
    w.journal.update = () => {
      throw new Error('database or disk is full');
    };
  });
  await expect(w.run()).rejects.toThrow('full');
  expect(w.target.values).toEqual({});
});

it('stops at once while it waits on a breaker', async () => {
  const w = world(fixable(1), { backoff_seconds: 300 });
  at(w, 'survey', () => {
    throw new Outage('link', 'Lost');
  });
  let asked;
  w.clock.sleep = async (ms) => {
    if (!asked) requestStop(w.journal, 'kim');
    asked ??= w.now;
    w.now += ms;
  };
  expect(await w.run()).toMatchObject({ outcome: 'stopped' });
  expect(w.now - asked).toBeLessThanOrEqual(2000);
});

it('does not call a run done in which the model declined every request', async () => {
  const w = world([{ id: 'a', plans: [good('a')] }]);
  w.fault = (name) => {
    if (name === 'complete') throw new Declined('HTTP 400', 'Mend it');
  };
  expect(await w.run()).toMatchObject({ outcome: 'complete', reason: 'The model answered no request' });
});

it('refuses a mistyped name with a near one, and leaves no run to resume with it', async () => {
  const w = world([{ id: 'sshd_banner', upstream: good('sshd_banner') }]);
  await expect(w.run({ only: ['sshd_baner'] })).rejects.toThrow('Did you mean sshd_banner?');
  expect(w.journal.state).toMatchObject({
    run: { outcome: 'abandoned' },
    refused: { reason: expect.stringContaining('sshd_baner') },
  });
});

it('has the model work on separate files at once, and on one file in turn', async () => {
  let [asking, most, release] = [0, 0, undefined];
  const together = new Promise((resolve) => (release = resolve));
  const asked = [];
  const { settings } = await speller(async (prompt) => {
    asked.push(/\w+\.md/.exec(prompt)[0]);
    // No request is answered until two are open, so items that took turns would never end.
    if ((most = Math.max(most, ++asking)) === 2) release();
    await together;
    asking--;
  });
  const check = `! git grep -nowE 'teh [a-z]+' | sed -E 's/:teh ([a-z]+)$/: misspelt before \\1/' | grep .`;
  const { json, git } = configured(
    { 'one.md': 'teh cat\nteh dog\n', 'two.md': 'teh end\n' },
    `${settings}sequences = 4\n`,
    check,
  );
  expect(await json('run')).toMatchObject({ open: 0, items: [{ attempts: 1 }, { attempts: 1 }, { attempts: 1 }] });
  expect([most, asked.slice(0, 2).sort(), asked.slice(2)]).toEqual([2, ['one.md', 'two.md'], ['one.md']]);
  expect(git('show', 'stigwright/fixes:one.md')).toBe('the cat\nthe dog\n');
});
