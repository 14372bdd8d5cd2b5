import { defineConfig } from 'vitest/config';

const minutes = 60_000;
/** These tiers share one lab guest and the processor, so their files run one after another. */
const serial = { fileParallelism: false, testTimeout: 20 * minutes, hookTimeout: 20 * minutes };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'fast',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{real,slow}/**'],
          testTimeout: 2 * minutes,
        },
      },
      { test: { name: 'real', include: ['test/real/**/*.test.ts'], ...serial } },
      { test: { name: 'slow', include: ['test/slow/**/*.test.ts'], ...serial } },
    ],
  },
});
