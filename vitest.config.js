import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// The receipts of the reports that tests write stay out of the developer's home.
process.env.XDG_STATE_HOME = join(tmpdir(), `stigwright-tests-${process.getuid()}`);

const minutes = 60_000;
/** The files of each of these tiers share a model or a lab guest, so they run one after another. */
const serial = { fileParallelism: false, testTimeout: 20 * minutes, hookTimeout: 20 * minutes };
/** Each worker loads the product once, so a test must leave no module and no global changed. */
const shared = {
  testTimeout: 2 * minutes,
  isolate: false,
  restoreMocks: true,
  unstubEnvs: true,
  maxWorkers: '100%',
  globalSetup: 'test/temporary-folder.ts',
  env: { STIGWRIGHT_TEST_BUNDLE: '1' },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'fast',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{appliance/cli,real,container,vm,slow}/**'],
          ...shared,
        },
      },
      { test: { name: 'commands', include: ['test/appliance/cli/**/*.test.ts'], ...shared } },
      { test: { name: 'real', include: ['test/real/**/*.test.ts'], ...serial } },
      {
        test: {
          name: 'container',
          include: ['test/container/**/*.test.ts'],
          ...serial,
          // Each file has a container of its own, and mostly waits: for a timer, a boot or its next login.
          fileParallelism: true,
          maxWorkers: 4,
          // Projects whose numbers of workers differ cannot run at once.
          sequence: { groupOrder: 1 },
        },
      },
      { test: { name: 'vm', include: ['test/vm/**/*.test.ts'], ...serial } },
      { test: { name: 'slow', include: ['test/slow/**/*.test.ts'], ...serial } },
    ],
  },
});
