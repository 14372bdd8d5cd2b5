// Measures the dashboard with a large journal, and what watchers cost a run. Run `npm run build` first.
import { execFileSync } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateJournal } from './bench-journal.js';
import { addToken, client, command, launchBrowser, serve, signIn } from './dashboard.js';

const [ITEMS, EVENTS, WATCHERS, FILES, ROUNDS] = [5000, 200_000, 50, 20, 3];
const home = mkdtempSync(join(tmpdir(), 'stigwright-bench-'));
const summary = (times) => {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
};

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each step ends when its result has been painted. */
async function pageTimes(browser, url, token) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await signIn(page, url, token);
  await page.goto('about:blank');
  const shown = async (selector) => {
    await page.waitForFunction((css) => globalThis.document.querySelector(css), selector);
    await page.evaluate(() => new Promise((done) => globalThis.requestAnimationFrame(() => setTimeout(done))));
  };
  const press = (selector) => page.$eval(selector, (element) => element.click());
  const steps = {
    'Load the morning view': [() => page.goto(url), '.node'],
    'Show all items': [() => press('nav a[href*=items]'), '.chips ~ * .node'],
    'Open a post-mortem': [() => press('.node'), '.step'],
    'Begin a replay': [() => press('.toolbar > button'), '.replay ~ * .queued'],
    Search: [() => page.fill('[type=search]', 'no such item'), '.panel .empty'],
  };
  const times = {};
  for (const [name, [act, result]] of Object.entries(steps))
    times[name] = await timed(() => act().then(() => shown(result)));
  await page.close();
  return times;
}

async function benchPage() {
  const events = generateJournal(join(home, 'state/targets/default/repo'), ITEMS, EVENTS);
  writeFileSync(join(home, 'stigwright.toml'), 'skill = "repo"\n');
  const token = addToken(home, 'bench', 'auditor');
  let service;
  const startMs = await timed(async () => (service = await serve(home)));
  const browser = await launchBrowser();
  const rounds = [];
  try {
    for (let round = 0; round < ROUNDS; round++) rounds.push(await pageTimes(browser, service.url, token));
  } finally {
    await Promise.all([browser.close(), service.stop()]);
  }
  console.log(`${ITEMS} items, ${events} events; the service starts in ${Math.round(startMs)} ms`);
  for (const name of Object.keys(rounds[0])) console.log(`  ${name}: ${summary(rounds.map((times) => times[name]))}`);
}

/** A repository with one finding in each file, and the operator's patch for each. */
function prepareRepository(folder, targets) {
  const project = join(folder, 'project');
  for (const path of [project, join(folder, 'fixes')]) mkdirSync(path, { recursive: true });
  for (let index = 0; index < FILES; index++) writeFileSync(join(project, `${index}.md`), 'teh\n');
  const git = ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost'];
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Write'],
  ])
    execFileSync('git', [...git, ...args], { cwd: project });
  const tables = targets.map((name) => `[targets.${name}.repo]\nbranch = "${name}"\n`).join('');
  const config = `[limits]\nbatch_size = 1\n[service]\nrequests_per_minute = 60000\n[repo]\npath = "project"\ncheck = "! git grep -n teh | sed 's/:teh/: misspelt/' | grep ."\n${tables}`;
  writeFileSync(join(folder, 'stigwright.toml'), config);
  const plan = JSON.parse(command(folder, 'run', '--dry-run', '--no-model', '--json', '--target', targets[0])).plan;
  for (const { id, name } of plan) {
    const [file] = /\d+\.md/.exec(name);
    writeFileSync(join(folder, 'fixes', `${id}.patch`), `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-teh\n+the\n`);
  }
}

/** Asks what the page asks: it holds the stream, and fetches what has changed twice a second. */
async function watch(url, token, target, signal) {
  const api = client(url, token);
  const stream = await fetch(`${url}/api/targets/${target}/events`, { headers: { authorization: `Bearer ${token}` } });
  let [stale, seq] = [false, 0];
  const sink = new WritableStream({ write: (chunk) => void (stale ||= Buffer.from(chunk).includes('data: ')) });
  const reading = stream.body.pipeTo(sink, { signal }).catch(() => undefined);
  for (; !signal.aborted; await sleep(500)) {
    if (!stale) continue;
    stale = false;
    ({ seq } = await api(`targets/${target}/runs/latest?since=${seq}`));
  }
  await reading;
}

async function runTime(url, token, target, watchers) {
  const api = client(url, token);
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const watching = Array.from({ length: watchers }, () => watch(url, token, target, over.signal));
  await api(`targets/${target}/start`, { noModel: true, noMemory: true });
  while ((await api('targets')).some(({ running }) => running)) await sleep(500);
  over.abort();
  await Promise.all(watching);
  const { counts, startedAt, endedAt } = await api(`targets/${target}/runs/1`);
  if (counts.fixed !== FILES) throw new Error(`The run fixed ${counts.fixed} of ${FILES}`);
  return endedAt - startedAt;
}

async function benchWatchers() {
  const folder = join(home, 'watched');
  const targets = Array.from({ length: 2 * ROUNDS }, (_, index) => `t${index}`);
  prepareRepository(folder, targets);
  const token = addToken(folder, 'bench', 'operator');
  const service = await serve(folder);
  const times = [[], []];
  try {
    for (const [index, target] of targets.entries()) {
      times[index % 2].push(await runTime(service.url, token, target, (index % 2) * WATCHERS));
    }
  } finally {
    await service.stop();
  }
  console.log(`A run of the repo skill with ${FILES} fixes, one at a time`);
  console.log(`  No watcher: ${summary(times[0])}\n  ${WATCHERS} watchers: ${summary(times[1])}`);
}

try {
  console.log(`${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}; median of ${ROUNDS}`);
  const [only] = process.argv.slice(2);
  if (only !== 'watchers') await benchPage();
  if (only !== 'page') await benchWatchers();
} finally {
  rmSync(home, { recursive: true });
}
