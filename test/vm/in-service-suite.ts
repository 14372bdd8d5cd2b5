import { expect } from 'vitest';
import { NOT_THEIRS, startBystanders } from './bystanders.js';
import type { Lab } from './lab.js';
import { itemsOf } from './night.js';
import { startRows } from './rows.js';

const CONFIGURATION = `find /etc -type f ${NOT_THEIRS} -print0 | sort -z | xargs -0 sha256sum | sha256sum`;

async function timed(lab: Lab, args: string[]) {
  const began = Date.now();
  const { code, stdout, stderr } = await lab.cli(args);
  lab.write(`${args[0]}.log`, stdout + stderr);
  if (code !== 0 && code !== 2) throw new Error(`${args[0]} exited with ${code}:\n${stdout}${stderr}`);
  return Math.round((Date.now() - began) / 1000);
}

/** Rehearses and applies while a client writes rows and others work on the server, and holds both to their promises. */
export async function hardenInService(lab: Lab, harmful: string[], ...flags: string[]) {
  const rows = await startRows(lab);
  const bystanders = await startBystanders(lab);
  const before = await lab.ssh(CONFIGURATION);
  const rehearsing = await timed(lab, ['rehearse', '--no-model', ...flags]);
  expect(await lab.ssh(CONFIGURATION)).toBe(before);
  expect(rows.outages).toEqual([]);
  const set = JSON.parse(await lab.must(['changes', '--json']));

  const began = Date.now();
  const applying = await timed(lab, ['apply', '--reboot']);
  const { acknowledged, lost } = await rows.stop();
  const others = await bystanders.stop();
  const items = await itemsOf(lab);
  const fixed = Object.values(items).filter(({ state }) => state === 'FIXED').length;
  const { outages } = rows;
  console.log({
    rehearsing,
    applying,
    rehearsed: set.entries.length,
    fixed,
    acknowledged,
    lost,
    others,
    outages,
    slowest: rows.slowest(),
  });
  expect(lost).toEqual([]);
  expect(others.lost).toEqual([]);
  // Only the reboot may be one. A container's can be so quick that TCP's first retry hides it.
  const booted = 1000 * Number(await lab.ssh('stat -c %Y /run/systemd/system'));
  expect(booted).toBeGreaterThan(began);
  expect(outages.length).toBeLessThanOrEqual(1);
  for (const { from } of outages) expect(Math.abs(from - booted)).toBeLessThan(lab.container ? 30_000 : 300_000);
  for (const rule of harmful) {
    const { attempts } = JSON.parse(await lab.must(['--rehearsal', 'explain', rule, '--json'])).items[0];
    expect(attempts[0], rule).toMatchObject({ origin: 'operator', outcome: 'failed' });
    const tried = JSON.parse(await lab.must(['explain', rule, '--json'])).items[0].attempts;
    expect(
      tried.map(({ origin }) => origin),
      rule,
    ).not.toContain('operator');
  }
  expect(await lab.ssh('ls -A / /etc/systemd/system')).not.toContain('stigwright');
  return { set, items };
}
