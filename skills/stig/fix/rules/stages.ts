/** The order of work. A rule's stage follows from what its check reads, never from its name. */
import type { Item } from '../../../../appliance/sdk.js';
import { PACKAGE_TYPES } from '../../scap/oval/influence.js';
import type { TestView } from '../../scap/oval/types.js';
import { subjectOf, wantedText } from '../../subsystems/evidence.js';
import { SUBSYSTEMS } from '../../subsystems/index.js';
import type { Stage } from '../../subsystems/subsystem.js';

interface Slot {
  stage: number;
  /** It overtakes nothing, even while the model drafts for an earlier stage. */
  last?: boolean;
  /** Fits a rule that a subsystem claims for this stage, or one whose tests are all of these types. */
  fits: Stage | string[];
}

/** The first that fits is the rule's. */
const SLOTS: Slot[] = [
  // An integrity database must record the finished system.
  { stage: 8, last: true, fits: 'database' },
  // These lock the configuration or limit what may run.
  { stage: 7, last: true, fits: 'locks' },
  // Packages make other rules apply.
  { stage: 1, fits: PACKAGE_TYPES },
  // Modes and owners are set once other fixes have made their files.
  { stage: 6, fits: ['file'] },
  // Audit rules share files, one bad rule stops the rest from loading, and once loaded they slow all later work.
  { stage: 5, fits: 'audit' },
  // These can cut off access or stop the boot.
  { stage: 4, fits: 'access' },
  // Services come before their settings.
  { stage: 2, fits: 'services' },
];
const EVERYTHING_ELSE = 3;

/** A value that a profile or a site supplies, such as a list of accounts, says nothing of what the rule is about. */
const withoutValues = (test: TestView): TestView => ({
  ...test,
  states: test.states.map((state) => state.filter(({ variable }) => variable === undefined)),
});

/** `script` is the check of a rule that has no tests. */
export function stageOf(all: TestView[], script = ''): Pick<Item, 'stage' | 'overtakes'> {
  // The files from which a kernel parameter can be set may include another subsystem's, such as the firewall's.
  const parameters = all.filter(({ type }) => type === 'sysctl');
  const tests = (parameters.length > 0 ? parameters : all).map(withoutValues);
  const wanted = wantedText(tests).replace(/\\(?=[/.-])/g, '');
  const subject = [wanted, subjectOf(tests), ...tests.map(({ type }) => type), script].join('\n');
  const slot = SLOTS.find(({ fits }) =>
    typeof fits === 'string'
      ? SUBSYSTEMS.some(({ stages }) => stages?.[fits]?.test(subject))
      : tests.length > 0 && tests.every(({ type }) => fits.includes(type)),
  );
  return { stage: slot?.stage ?? EVERYTHING_ELSE, overtakes: !slot?.last };
}
