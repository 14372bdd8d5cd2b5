import { expect, it } from 'vitest';
import { unjournalledNotes } from '../../../../../appliance/sdk.js';
import { BARRED, NO_REPOSITORY, Repository } from '../../../../../skills/stig/subsystems/packages/repository.js';
import { filesOf } from '../view.js';

it("does not blame the repository for a package that the guest's own pin or exclude keeps away", () => {
  const pins = 'Package: one two\nPin: version *\nPin-Priority: -1\n\nPackage: three\nPin-Priority: 900\n';
  const obstacleIn = (output) =>
    new Repository({}, unjournalledNotes()).obstacleIn(output, [], filesOf({ '/etc/apt/preferences': pins }));
  expect(obstacleIn("E: Package 'two' has no installation candidate")).toBe(BARRED);
  expect(obstacleIn("E: Package 'three' has no installation candidate")).toBe(NO_REPOSITORY);
  expect(obstacleIn('All matches were filtered out by exclude filtering\nError: Unable to find a match: a')).toBe(
    BARRED,
  );
});
