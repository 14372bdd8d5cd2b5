/** What the dashboard says of targets about which little or nothing is known. */
import Database from 'better-sqlite3';
import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../appliance/journal/store.js';
import { Watch } from '../../appliance/service/watchdog/watch.js';
import { using } from '../../appliance/support/using.js';
import { fleet } from '../appliance/fleet/sample.js';
import { Server } from '../appliance/loop/server.js';
import { fixable } from '../appliance/loop/world.js';
import { dashboard } from '../appliance/web/browser.js';
import { served, stationFor } from '../appliance/web/service.js';
import { scratch } from '../skills/repo/sample.js';

const alerts = { stale_seconds: 300, late_seconds: 900 };

function changeEntry(file) {
  using(new Database(file), (db) => db.exec('DROP TRIGGER no_update; UPDATE events SET at = 1 WHERE seq = 3'));
}

function wipePage(file) {
  const bytes = readFileSync(file);
  const at = bytes.indexOf('"type":"run_started"') & ~4095;
  writeFileSync(file, bytes.fill(0, at, at + 4096));
}

/** A target's folder after a complete run, whose state is in the cache, so that opening it reads no early entry. */
async function afterARun(moreEntries = 0) {
  const w = Object.assign(new Server(fixable(60)), { inService: false, now: Date.now() - 3_600_000 });
  await w.run();
  w.journal.append(...Array(moreEntries).fill({ type: 'scans_deleted' }));
  w.reopenJournal();
  const target = scratch();
  const folder = join(target, 'sim');
  cpSync(w.folder, folder, { recursive: true });
  return { w, target, folder, file: join(folder, 'journal.db') };
}

it('shows a damaged journal as unreadable, with its whole cure, and counts no findings that nobody knows', async () => {
  const sick = await afterARun();
  const others = [stationFor('sick', sick), stationFor('new', { folder: scratch() })];
  const { url, keys, ask, read } = await served(sick.w, {}, { others });
  const { page } = await dashboard(url, keys.olga, 20_000);
  const row = (name) => page.getByRole('row', { name: new RegExp(`^${name} `) });
  await row('sick').getByText('Complete').waitFor();
  await page.getByRole('heading', { name: '1 of 3 targets not scanned yet' }).waitFor();

  changeEntry(sick.file);
  await row('sick').getByText('Unreadable').waitFor();
  await page.setViewportSize({ width: 900, height: 700 });
  const alarm = row('sick').getByText(/damaged at entry 3[^]*begin a new history\.$/);
  expect(await alarm.evaluate((text) => text.scrollHeight - text.clientHeight)).toBe(0);
  expect(await row('sick').textContent()).toMatch(/history\.Not known\s*Unreadable/);
  expect(await row('new').textContent()).toMatch(/^newNot scanned yet/);
  const unknown = { open: null, openBySeverity: { high: null } };
  expect((await read('/api/fleet')).targets).toMatchObject([
    { name: 'sick', uncounted: 'unreadable', outcome: null, waiting: null, ...unknown },
    { name: 'new', uncounted: 'unscanned', ...unknown },
    { name: 'sim', uncounted: null, open: 0 },
  ]);
  expect([(await ask('/healthz')).status, (await ask('/api/targets/sick/standing')).status]).toEqual([503, 503]);
  const metrics = await (await ask('/metrics')).text();
  expect(metrics.match(/\w+\{target="sick".*/g)).toEqual(
    ['running{target="sick"} 0', 'problem{target="sick"} 1', 'readable{target="sick"} 0'].map(
      (one) => `stigwright_${one}`,
    ),
  );

  await page.getByRole('link', { name: 'sick' }).click();
  await page.getByRole('heading', { name: 'How sick stands is not known' }).waitFor();
});

it.each([changeEntry, wipePage])('tells all readers what the watchdog finds in a long journal: %o', async (damage) => {
  const sick = await afterARun(21_000);
  using(new Journal(sick.folder), (journal) => journal.chain.tip());
  copyFileSync(sick.file, `${sick.file}.good`);
  damage(sick.file);
  const health = async () =>
    (await (await served({ folder: scratch() }, {}, { others: [stationFor('sick', sick)] })).ask('/healthz')).status;
  const watch = new Watch({ name: 'sick' }, sick.target, { alerts, answers: 'none' });
  expect([await health(), watch.overdue]).toEqual([200, true]);

  watch.verify();
  expect(watch.alarms(Date.now())).toMatchObject([{ kind: 'unreadable', text: expect.stringContaining('`restore`') }]);
  expect([await health(), watch.overdue]).toEqual([503, false]);

  copyFileSync(`${sick.file}.good`, sick.file);
  expect([await health(), watch.alarms(Date.now())]).toEqual([200, []]);
});

it('prints no 0 in `status --all` for what is not known, and `watchdog --once` finds the damage too', async () => {
  const many = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`${at}.md`, 'teh\n']));
  const { cli, home } = fleet({ sick: many, unseen: { 'a.md': '' } });
  await cli('scan', '--target', 'sick');
  await cli('scan', '--target', 'sick');
  changeEntry(join(home, 'state/targets/sick/repo/journal.db'));
  const { stdout } = await cli('status', '--all');
  expect(stdout).toMatch(/sick +1( +\?){5} +unreadable.*\nunseen +0( +\?){5} +unscanned[^]*begin a new history\./);
  expect(await cli('watchdog', '--once')).toMatchObject({ code: 2, stdout: expect.stringContaining('entry 3') });
});
