import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { BARRED, NO_REPOSITORY, Repository } from '../../../../../skills/stig/subsystems/packages/repository.js';
import { filesOf } from '../view.js';

it("does not blame the repository for a package that the guest's own pin or exclude keeps away", () => {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-repository-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const pins = 'Package: one two\nPin: version *\nPin-Priority: -1\n\nPackage: three\nPin-Priority: 900\n';
  const obstacleIn = (output) =>
    new Repository({}, join(folder, 'missing.json')).obstacleIn(output, [], filesOf({ '/etc/apt/preferences': pins }));
  expect(obstacleIn("E: Package 'two' has no installation candidate")).toBe(BARRED);
  expect(obstacleIn("E: Package 'three' has no installation candidate")).toBe(NO_REPOSITORY);
  expect(obstacleIn('All matches were filtered out by exclude filtering\nError: Unable to find a match: a')).toBe(
    BARRED,
  );
});
