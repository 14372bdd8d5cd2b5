// Measures how the service and `status --all` grow with history. Run `npm run build` first.
import { cpSync, linkSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateNights } from './journals.js';
import { addToken, client, command, launchBrowser, serve, signIn } from '../../scripts/dashboard.js';
import { homeOf, machine, median, scratch, timed } from './measure.js';

const [TARGETS, ITEMS, NIGHTS, ROUNDS] = [50, 215, [10, 1000], 5];
const root = scratch();
const names = Array.from({ length: TARGETS }, (_, index) => `server${index}`);
const mib = (bytes) => Math.round((10 * bytes) / 2 ** 20) / 10;

/** The journals are links to one file, which nothing here writes to. Each has a cache and a card of its own. */
async function fleetOf(nights) {
  const folder = join(root, String(nights));
  const first = homeOf(folder, names[0]);
  generateNights(first, ITEMS, nights);
  const tables = names.map((name) => `[targets.${name}]\n`).join('');
  writeFileSync(join(folder, 'stigwright.toml'), `skill = "repo"\nservice.requests_per_minute = 60000\n${tables}`);
  for (const name of names.slice(1)) {
    mkdirSync(homeOf(folder, name), { recursive: true });
    for (const file of readdirSync(first))
      (file === 'journal.db' ? linkSync : cpSync)(join(first, file), join(homeOf(folder, name), file));
  }
  const carding = await timed(() => command(folder, 'status', '--all'));
  return { folder, nights, carding, token: addToken(folder, 'bench', 'auditor'), rounds: [] };
}

/** Each round has a new service, which has answered nothing before the first page. */
async function round(browser, { folder, token }) {
  let service;
  const start = await timed(async () => (service = await serve(folder)));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  try {
    const firstPage = await timed(async () => {
      await signIn(page, service.url, token);
      await page
        .locator('tr.target')
        .nth(TARGETS - 1)
        .waitFor();
    });
    const api = client(service.url, token);
    const target = await timed(() => api(`targets/${names[1]}/runs/latest`));
    const oldRun = await timed(() => api(`targets/${names[1]}/runs/5`));
    for (const name of names.slice(2, 10))
      await Promise.all([api(`targets/${name}/runs/latest`), api(`runs?target=${name}`)]);
    const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${service.child.pid}/status`, 'utf8'))[1]) * 1024;
    const statusAll = await timed(() => command(folder, 'status', '--all'));
    return {
      'start, ms': start,
      'first page, ms': firstPage,
      'one target, ms': target,
      'an old run, ms': oldRun,
      'peak, MiB': mib(peak),
      'status --all, ms': statusAll,
    };
  } finally {
    await Promise.all([page.close(), service.stop()]);
  }
}

/** Of a copy of one target, from which the cache has been removed. */
async function upkeep({ folder }) {
  const copy = join(root, 'pruned');
  const journal = join(homeOf(copy, 'default'), 'journal.db');
  cpSync(join(homeOf(folder, names[0]), 'journal.db'), journal);
  writeFileSync(join(copy, 'stigwright.toml'), 'skill = "repo"\n');
  const refold = await timed(() => command(copy, 'status'));
  const before = statSync(journal).size;
  const pruning = await timed(() => command(copy, 'prune'));
  console.log(
    `One journal: ${refold} ms to open with no cache; ${mib(before)} MiB, and ${mib(statSync(journal).size)} after a prune of ${pruning} ms`,
  );
}

const browser = await launchBrowser();
try {
  const fleets = [];
  for (const nights of NIGHTS) fleets.push(await fleetOf(nights));
  for (let turn = 0; turn < ROUNDS; turn++) for (const fleet of fleets) fleet.rounds.push(await round(browser, fleet));
  console.log(`${machine()}; ${TARGETS} targets of ${ITEMS} items; median of ${ROUNDS}`);
  const row = ([few, many]) => ({
    [`${NIGHTS[0]} nights`]: few,
    [`${NIGHTS[1]} nights`]: many,
    ratio: Number((many / few).toFixed(2)),
  });
  const rows = Object.keys(fleets[0].rounds[0]).map((key) => [
    key,
    row(fleets.map((fleet) => median(fleet.rounds.map((one) => one[key])))),
  ]);
  console.table({
    ...Object.fromEntries(rows),
    'status --all with no cards, ms': row(fleets.map(({ carding }) => carding)),
  });
  await upkeep(fleets.at(-1));
} finally {
  await browser.close();
}
