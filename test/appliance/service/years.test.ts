import { expect, it } from 'vitest';
import { simulateYears } from './years.js';

it('misses no night in silence', async () => {
  const { silent, alarmed, faults } = await simulateYears(1, 2, 150);
  expect(silent).toEqual([]);
  expect(Math.min(alarmed, ...Object.values(faults))).toBeGreaterThan(0);
});

it('would notice a watchdog that overlooks missed nights', async () => {
  const { silent } = await simulateYears(1, 1, 60, ({ watch }) => (watch.target.schedule = undefined));
  expect(silent).not.toEqual([]);
});
