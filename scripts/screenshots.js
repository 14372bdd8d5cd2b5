// Photographs the dashboard: node scripts/screenshots.js state/targets/default/stig OUT
// It serves a copy of the journal under a config of its own, so it can start no run.
import Database from 'better-sqlite3';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { addToken, client, launchBrowser, serve, signIn } from './dashboard.js';

const [home, out] = process.argv.slice(2).map((path) => resolve(path));
if (!out || !existsSync(join(home, 'journal.db'))) {
  console.error('Give the folder that holds a journal.db, and a folder for the pictures.');
  process.exit(1);
}

async function copyDatabase(from, to) {
  if (!existsSync(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  const db = new Database(from, { readonly: true });
  await db.backup(to);
  db.close();
}

async function photograph(browser, url, token, item, [width, height]) {
  const page = await browser.newPage({ viewport: { width, height }, reducedMotion: 'reduce' });
  const shoot = async (name, fullPage = false) => {
    await page.mouse.move(0, 0);
    await page.getByText('Loading…').waitFor({ state: 'detached' });
    await page.waitForTimeout(400);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({
        path: join(out, `${name}-${width < 800 ? 'narrow' : 'wide'}-${colorScheme}.png`),
        fullPage,
      });
    }
  };
  await signIn(page, url, token);
  await shoot('overview');
  await shoot('overview-whole', true);
  for (const view of ['runs', 'lessons', 'items']) {
    await page.goto(`${url}/#view=${view}`);
    await shoot(view);
  }
  await page.getByRole('button', { name: 'Replay' }).click();
  const slider = page.getByRole('slider');
  await slider.fill(String(Math.floor((await slider.getAttribute('max')) / 2)));
  await shoot('replay');
  for (const name of ['End the replay', 'Table']) await page.getByRole('button', { name, exact: true }).click();
  await shoot('table');
  await page.getByRole('button', { name: 'Graph' }).click();
  await page.goto(`${url}/#${new URLSearchParams({ view: 'items', item })}`);
  await shoot('post-mortem');
  await page.close();
}

const folder = mkdtempSync(join(tmpdir(), 'stigwright-pictures-'));
writeFileSync(join(folder, 'stigwright.toml'), `skill = "${basename(home)}"\n`);
const copy = join(folder, 'state/targets/default', basename(home));
await copyDatabase(join(home, 'journal.db'), join(copy, 'journal.db'));
await copyDatabase(join(home, '../../../memory.db'), join(folder, 'state/memory.db'));
const beat = join(home, 'heartbeat.json');
if (existsSync(beat)) copyFileSync(beat, join(copy, 'heartbeat.json'));
const token = addToken(folder, 'demo', 'operator');
const [service, browser] = await Promise.all([serve(folder), launchBrowser()]);
try {
  const { items } = await client(service.url, token)('targets/default/runs/latest');
  const item = process.env.ITEM ?? items.toSorted((a, b) => b.attempts - a.attempts)[0]?.id;
  for (const size of [
    [1440, 900],
    [390, 844],
  ]) {
    await photograph(browser, service.url, token, item, size);
  }
} finally {
  await Promise.all([browser.close(), service.stop()]);
  rmSync(folder, { recursive: true });
}
