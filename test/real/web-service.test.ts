/** The service as a process: schedules, several targets, signals, TLS and systemd. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { addToken, client, serve } from '../../scripts/dashboard.js';
import { configured } from '../appliance/cli/bin.js';
import { SPELLING, sampleRepository, scratch, writeFiles } from '../skills/repo/sample.js';
import { speller } from '../appliance/web/speller.js';

const files = { 'a.md': 'teh end\n' };
const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 200 });

async function started(home, env = {}) {
  const token = addToken(home, 'olga', 'operator');
  const service = await serve(home, env);
  onTestFinished(service.stop);
  return { ...service, api: client(service.url, token) };
}

it('starts scheduled runs by itself, on two targets at once', async () => {
  const home = scratch();
  const { settings } = await speller();
  // Neither check ends until the other has begun, so runs that took turns would never finish.
  const target = (name, other) => {
    const check = `touch ${home}/${name}; until [ -e ${home}/${other} ]; do sleep 0.1; done; ${SPELLING}`;
    return `[targets.${name}.repo]\npath = "${sampleRepository(files).project}"\ncheck = ${JSON.stringify(check)}\n`;
  };
  const schedule = `[schedule]\nat = "${new Date().toTimeString().slice(0, 5)}"\n`;
  writeFiles(home, { 'stigwright.toml': settings + schedule + target('one', 'two') + target('two', 'one') });
  const { api, stop } = await started(home);

  const done = { by: 'schedule', outcome: 'complete', counts: { fixed: 1 } };
  await eventually(async () => expect(await api('runs')).toMatchObject([done, done]));
  expect(await stop()).toBe(0);

  const again = await serve(home);
  await new Promise((resolve) => setTimeout(resolve, 600));
  await again.stop();
  expect(again.output()).not.toContain('run started');
});

it('stops a run on request and on SIGTERM, and resumes it', async () => {
  const asked = [];
  let holding = true;
  const { settings } = await speller(() => holding && new Promise((answer) => asked.push(answer)));
  const { home } = configured(files, settings);
  /** Returns once the run waits for the model, with the function that lets it answer. */
  const start = async (api) => {
    await api('targets/default/start', {});
    await eventually(() => expect(asked).toHaveLength(1));
    return asked.pop();
  };
  const first = await started(home);
  await start(first.api);
  await expect(first.api('targets/default/start', {})).rejects.toThrow('already at work');
  expect(await first.stop()).toBe(0);

  const second = await serve(home);
  onTestFinished(second.stop);
  const api = client(second.url, addToken(home, 'omar', 'operator'));
  expect(await api('runs')).toMatchObject([{ outcome: 'stopped', reason: expect.stringContaining('signal') }]);
  const answer = await start(api);
  await api('targets/default/stop', {});
  answer();
  await eventually(async () => expect(await api('targets')).toMatchObject([{ running: false, problem: null }]));
  expect(await api('targets/default/runs/1')).toMatchObject({ outcome: 'stopped', stopRequestedBy: 'omar' });
  holding = false;
  await api('targets/default/start', {});
  await eventually(async () => expect(await api('runs')).toMatchObject([{ id: 1, counts: { fixed: 1 } }]));
});

it('serves TLS, and tells systemd that it is ready and alive', async () => {
  const { home } = configured(files, '[service.tls]\ncertificate = "cert.pem"\nkey = "key.pem"');
  const request = '-x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', `req ${request} -keyout key.pem -out cert.pem`.split(' '), { cwd: home, stdio: 'ignore' });
  const listener = `import socket; s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind('notify'); print('bound')
while True: print(s.recv(999).decode())`;
  const systemd = spawn('python3', ['-uc', listener], { cwd: home });
  onTestFinished(() => systemd.kill());
  let heard = '';
  await once(
    systemd.stdout.on('data', (chunk) => (heard += chunk)),
    'data',
  );

  const { url } = await started(home, { NOTIFY_SOCKET: join(home, 'notify'), WATCHDOG_USEC: '900000' });
  const [response] = await once(get(`${url}/healthz`, { ca: readFileSync(join(home, 'cert.pem')) }), 'response');
  expect([response.resume().statusCode, response.headers['strict-transport-security']]).toEqual([
    200,
    'max-age=31536000',
  ]);
  await eventually(() => expect(heard).toMatch(/READY=1[^]*WATCHDOG=1[^]*WATCHDOG=1/));
});
