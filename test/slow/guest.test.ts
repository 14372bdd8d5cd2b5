import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ssh2 from 'ssh2';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Outage, Refusal } from '../../appliance/errors.js';
import { SshGuest, sshConfig } from '../../skills/stig/host/ssh/index.js';
import { Lab } from '../vm/lab.js';
import { startSshd } from '../vm/sshd.js';

const signal = new AbortController().signal;
let lab;
let guest;

const guestWith = (settings = {}) => new SshGuest(sshConfig.parse({ ...lab.config.stig.ssh, ...settings }), lab.folder);
const run = (script, more = {}) => guest.run({ script, seconds: 120, ...more }, signal);
const output = async (script) => (await run(script)).stdout.toString();

beforeAll(async () => {
  lab = await Lab.light();
  guest = guestWith();
});

afterAll(async () => {
  guest?.disconnect();
  await lab?.close();
});

async function expectBinarySafe() {
  const input = randomBytes(2_000_000);
  const { stdout, stderr, truncated } = await run('cat; printf "\\0\\r\\n" >&2', { input, maxBytes: input.length });
  expect([stdout.equals(input), stderr.toString(), truncated]).toEqual([true, '\0\r\n', false]);
}

async function expectSleepToEnd() {
  expect(await run('while pgrep -f "^sleep 603"; do sleep 1; done', { seconds: 30 })).toMatchObject({ code: 0 });
}

async function expectAbortToKill() {
  const controller = new AbortController();
  const running = guest.run({ script: 'touch /run/began; sleep 603', seconds: 600 }, controller.signal);
  const aborted = expect(running).rejects.toThrow('enough');
  await lab.ssh('until rm /run/began; do sleep 1; done');
  controller.abort(new Error('enough'));
  await aborted;
  await expectSleepToEnd();
}

describe('SSH as sites have it', () => {
  async function whoami(settings) {
    const other = guestWith(settings);
    onTestFinished(() => other.disconnect());
    return (await other.run({ script: 'whoami', seconds: 60 }, signal)).stdout.toString();
  }
  const ownKey = () => resolve(lab.folder, lab.config.stig.ssh.key);

  test('goes through jump hosts, with a key that has a passphrase', async () => {
    const sshd = await startSshd(mkdtempSync(join(lab.folder, 'jump-')));
    onTestFinished(sshd.stop);
    const key = join(lab.folder, 'locked');
    copyFileSync(ownKey(), key);
    execFileSync('ssh-keygen', ['-q', '-p', '-N', 'open sesame', '-f', key]);
    const passphrase_file = lab.write('passphrase', 'open sesame\n');
    expect(await whoami({ key, passphrase_file, jump: [sshd.config, sshd.config] })).toBe('root\n');
    await expect(whoami({ jump: { ...sshd.config, host_keys: [] } })).rejects.toThrow(/not pinned/);
  });

  test('logs in through an agent', async () => {
    const socket = join(lab.folder, 'agent');
    const agent = spawn('ssh-agent', ['-D', '-a', socket]);
    onTestFinished(() => agent.kill());
    await once(agent.stdout, 'data');
    await expect(whoami({ key: undefined, agent: socket })).rejects.toThrow(/refused the agent's keys/);
    execFileSync('ssh-add', ['-q', ownKey()], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
    expect(await whoami({ key: undefined, agent: socket })).toBe('root\n');
  });
});

describe('a command', () => {
  test('runs as root, gets its arguments as they are, and sees no password on its input', async () => {
    const args = ["it's $(id) \\n\n", '', 'é'];
    const { code, stdout } = await run('printf "%s|" "$EUID" "$@"; cat; exit 7', { args });
    expect([code, stdout.toString()]).toEqual([7, `0|${args.join('|')}|`]);
  });

  test('carries megabytes of any bytes each way', expectBinarySafe);

  test('waits its turn', async () => {
    expect(await Promise.all([output('sleep 1; echo 1'), output('echo 2')])).toEqual(['1\n', '2\n']);
  });

  test('is killed at its time limit, with a child that left its session', async () => {
    const outcome = await run('echo begun; setsid sleep 601 & sleep 601', { seconds: 3 });
    expect([outcome.stopped, outcome.stdout.toString()]).toEqual(['time', 'begun\n']);
    expect(await output('pgrep -f "^sleep 601"')).toBe('');
  });

  test('has long output cut, and is killed for a flood', async () => {
    const long = await run('head -c 100000 /dev/zero');
    expect([long.code, long.stdout.length, long.truncated, long.stopped]).toEqual([0, 65536, true, undefined]);
    expect(await run('while :; do yes >&2; done')).toMatchObject({ stopped: 'flood', truncated: true });
  });

  test('may leave a daemon, which lives on and does not write into later output', async () => {
    expect(await output('(until [ -e /run/go ]; do sleep 1; done; echo late; : >/run/went) & echo now')).toBe('now\n');
    expect(await output(': >/run/go; until [ -e /run/went ]; do sleep 1; done; echo next')).toBe('next\n');
  });

  test('is killed on the guest when the caller aborts', expectAbortToKill);

  test('is killed when its root shell dies with no chance to tidy up', async () => {
    const folder = (await output('dirname "$(readlink /proc/$$/fd/1)"')).trim();
    expect(folder).toMatch(/^\/run\/stigwright\./);
    await expect(run('kill -KILL $(ps -o ppid= -p $PPID); sleep 603')).rejects.toThrow(Outage);
    await expectSleepToEnd();
    expect(await run('while [[ -e $1 ]]; do sleep 1; done', { args: [folder], seconds: 30 })).toMatchObject({
      code: 0,
    });
  });

  test('is an outage, never a result, when the connection drops', async () => {
    await expect(run('kill -KILL $(pgrep -f "^sshd: engineer"); sleep 60')).rejects.toBeInstanceOf(Outage);
    expect(await output('echo back')).toBe('back\n');
  });
});

describe('a login', () => {
  const stranger = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });

  test('refuses a changed host key, with the cure', async () => {
    const changed = guestWith({ host_keys: [stranger.public] });
    const refusal = await changed.run({ script: ':', seconds: 5 }, signal).catch((error) => error);
    expect(refusal).toBeInstanceOf(Refusal);
    expect(refusal.cure).toContain('stig.ssh.host_keys');
    expect(await changed.login(signal)).toMatchObject({ stage: 'host key' });
  });

  test('tells a refused key from a refused password', async () => {
    const key = lab.write('other-key', stranger.private);
    expect(await guestWith({ key }).login(signal)).toMatchObject({ stage: 'key' });
    const wrong = guestWith({ sudo_password_file: lab.write('other-password', 'wrong\n') });
    expect(await wrong.login(signal)).toMatchObject({ stage: 'sudo', detail: expect.stringContaining('not accept') });
  });
});

describe('`lab`', () => {
  test('ssh passes input, both streams and the exit code through', async () => {
    const result = await lab.cli(['lab', 'ssh', 'id -u; cat; echo err >&2; exit 9'], 'in');
    expect(result).toEqual({ code: 9, stdout: '0\nin', stderr: 'err\n' });
  });

  test('up keeps a config that was edited', async () => {
    const edited = `# mine\n${readFileSync(lab.configFile, 'utf8')}`;
    lab.write('stigwright.toml', edited);
    await lab.must(['lab', 'up']);
    expect(readFileSync(lab.configFile, 'utf8')).toBe(edited);
  });
});

describe('a hardened guest', () => {
  beforeAll(async () => {
    const hardened = await run(readFileSync(new URL('harden-login.sh', import.meta.url), 'utf8'));
    expect(hardened.code, hardened.stderr.toString()).toBe(0);
    guest.disconnect();
    guest = guestWith();
  });

  test('still takes logins, and commands that outlast its idle limits', async () => {
    expect(await guest.login(signal)).toEqual({ ok: true });
    expect(await output('sleep 3; umask; echo "$LC_ALL"; tty; : </dev/tty || echo none')).toBe(
      '0022\nC\nnot a tty\nnone\n',
    );
    await sleep(3000);
    expect(await lab.cli(['lab', 'ssh', 'cat; exit 9'], 'in\r')).toEqual({ code: 9, stdout: 'in\r', stderr: '' });
  });

  test('carries any bytes through the terminal that sudo insists on', expectBinarySafe);

  test('has an aborted command killed', expectAbortToKill);
});
