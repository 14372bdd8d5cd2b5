import { expect, it } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { commandsIn } from '../appliance/cli/bin.js';
import { scratch } from '../skills/repo/sample.js';

it("writes into `bench` by default, but never into a checkout's source", async () => {
  const [elsewhere, checkout] = [commandsIn(scratch()), commandsIn(packagePath(''))];
  expect((await elsewhere.cli('bench', '--help')).stdout).toMatch(/default:\s+"bench"/);
  expect((await checkout.cli('bench', '--help')).stdout).toMatch(/default:\s+"bench-results"/);
  expect((await checkout.json('bench', '-o', 'bench/')).error).toContain("holds the benchmark's source");
});
