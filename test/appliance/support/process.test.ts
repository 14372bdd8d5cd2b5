import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { execute } from '../../../appliance/support/process.js';
import { scratch, signal } from '../../skills/repo/sample.js';

const shell = (line, more = {}, stop = signal) =>
  execute(['sh', '-c', line], { cwd: '/', env: { PATH: process.env.PATH }, seconds: 60, ...more }, stop);

function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
const ends = (pid) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 30_000);

it('gives a program its input and only its environment, and returns all that it said', async () => {
  vi.stubEnv('OURS', 'leaked');
  expect(await shell('cat; echo "$OURS" >&2; exit 3', { input: 'a\n\n' })).toEqual({
    code: 3,
    stdout: 'a\n\n',
    stderr: '\n',
  });
  expect(await shell('true', { input: 'unread'.repeat(2 ** 18) })).toMatchObject({ code: 0 });
});

it.each([
  [['no-such-program'], /ENOENT/],
  [['sh', '-c', 'kill -9 $$'], /ended by SIGKILL/],
])('has no code for %j, and says why', async (argv, why) => {
  const finished = await execute(argv, { cwd: '/', env: process.env, seconds: 60 }, signal);
  expect(finished).toEqual({ stdout: '', stderr: expect.stringMatching(why) });
});

it.each([
  ['hangs', 'wait', { seconds: 1 }, /did not end within 1 seconds$/],
  ['floods and then lingers', 'yes; wait', {}, /more than 32 MiB$/],
])('stops a program that %s, with its children', async (_, line, more, why) => {
  const { code, stderr } = await shell(`sleep 600 & echo $! >&2; ${line}`, { seconds: 600, ...more });
  expect([code, stderr]).toEqual([undefined, expect.stringMatching(why)]);
  await ends(parseInt(stderr));
});

it('stops its children too when it is interrupted, and rejects with the reason', async () => {
  const [cwd, stop] = [scratch(), new AbortController()];
  const running = shell('sleep 600 & echo $! >new; mv new pid; wait', { cwd }, stop.signal);
  const pid = await vi.waitFor(() => Number(readFileSync(join(cwd, 'pid'), 'utf8')), 30_000);
  stop.abort(new Error('enough'));
  await expect(running).rejects.toThrow('enough');
  await ends(pid);
});

it('neither waits for a daemon that a program leaves, nor stops it', async () => {
  const { code, stdout } = await shell('sleep 600 & echo $!');
  expect(stdout).toMatch(/^\d+\n$/);
  onTestFinished(() => void process.kill(Number(stdout)));
  expect([code, isRunning(Number(stdout))]).toEqual([0, true]);
});
