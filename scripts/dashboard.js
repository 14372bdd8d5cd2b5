// Starts the built service and a real Chromium, for the tests, the benchmark and the screenshots.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const bin = fileURLToPath(new URL('../dist/appliance/cli/main.js', import.meta.url));

/** What a command prints. Exit code 2, for findings that stay open, is no failure. */
export function command(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], { cwd, encoding: 'utf8' });
  if (status !== 0 && status !== 2) throw new Error(`stigwright ${args.join(' ')} failed: ${stderr}`);
  return stdout.trim();
}

export function addToken(cwd, name, role) {
  return command(cwd, 'token', 'add', name, '--role', role);
}

/** Serves the config in a folder on a free port. `stop` sends SIGTERM and gives the exit code. */
export async function serve(cwd, env = {}) {
  const child = spawn(process.execPath, [bin, 'serve', '--port', '0'], { cwd, env: { ...process.env, ...env } });
  const ended = once(child, 'close').then(([code]) => code);
  let output = '';
  const url = await new Promise((resolve, reject) => {
    const hear = (chunk) => {
      const address = /The dashboard is at (\S+)\n/.exec((output += chunk));
      if (address) resolve(address[1]);
    };
    child.stdout.on('data', hear);
    child.stderr.on('data', hear);
    ended.then(() => reject(new Error(`The service ended: ${output}`)));
  });
  return { url, child, output: () => output, stop: () => (child.kill('SIGTERM'), ended) };
}

/** `api(path)` reads, and `api(path, body)` posts. */
export function client(url, token) {
  return async (path, body) => {
    const init = body ? { method: 'POST', body: JSON.stringify(body) } : {};
    const response = await fetch(`${url}/api/${path}`, { ...init, headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
}

export function launchBrowser() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
}

export async function signIn(page, url, token) {
  await page.goto(url);
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.getByRole('navigation', { name: 'Views' }).waitFor();
}
