import { expect, it } from 'vitest';
import { simulateYears } from '../appliance/service/years.js';

it('misses none of 1,000 nights on 50 targets in silence', async () => {
  const result = await simulateYears(2030, 50, 1000);
  console.log(result);
  expect(result.silent).toEqual([]);
}, 3_600_000);
