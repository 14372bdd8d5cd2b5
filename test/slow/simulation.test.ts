import { expect, test } from 'vitest';
import { simulate } from '../appliance/loop/simulation.js';

test('1,000 seeded nights of crashes, outages, signals and full disks break no invariant', async () => {
  let faults = 0;
  for (let seed = 1; seed <= 1000; seed++) faults += await simulate(seed);
  expect(faults).toBeGreaterThan(1000);
});

test.each(['run in service', 'apply', 'a clone without snapshots'])('nor do 300 such nights of %s', async (setting) => {
  let faults = 0;
  for (let seed = 1; seed <= 300; seed++) faults += await simulate(seed, undefined, setting);
  expect(faults).toBeGreaterThan(300);
});
