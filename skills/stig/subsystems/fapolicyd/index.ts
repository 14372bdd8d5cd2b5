import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Probe, type View, NoAnswer, askParts, satisfied, subjectOf } from '../evidence.js';
import { assigned } from '../lines.js';
import { enabledWithCare } from '../services/enable.js';
import type { Guard, Subsystem } from '../subsystem.js';

const REFUSED = script(import.meta.url, 'refused.sh');
const STRANGER = script(import.meta.url, 'stranger.sh');
const OWNS = /^file:\/etc\/fapolicyd\/|^unit:fapolicyd/;

const strangerRefused: Probe = async (tests, view) => {
  const aboutPolicy = satisfied(tests).some(({ type }) => type.startsWith('textfilecontent'));
  if (!aboutPolicy || !subjectOf(tests).includes('/etc/fapolicyd/')) return undefined;
  const answer = await view.ask(STRANGER);
  if (answer !== 'ran' && !answer.includes('Operation not permitted')) throw new NoAnswer(answer);
  const gaps = answer === 'ran' ? [{ text: 'an ordinary account can run a program that nothing vouches for' }] : [];
  return { asked: 'a program that is not trusted', gaps };
};

/** A program that already runs is left alone, so the harm would show only at its next start. */
const programsTrusted: Guard = {
  name: 'trusted programs',
  when: OWNS,
  async learn(first) {
    const refused = async (view: View): Promise<string[]> =>
      view.files.value('unit:fapolicyd.service') ? linesOf((await askParts(view, REFUSED))('refused')) : [];
    const before = await refused(first);
    return async (view) =>
      (await refused(view))
        .filter((path) => !before.includes(path))
        .map((path) => ({
          text: `fapolicyd does not trust ${path}, which a service or a cron job runs.`,
          choices: `Trust it with \`fapolicyd-cli --file add ${path}\`, or waive the rule.`,
        }));
  },
};

export const fapolicyd: Subsystem = {
  name: 'fapolicyd',
  owns: OWNS,
  tools: [{ others: 'fapolicyd fapolicyd-cli fagenrules', changes: OWNS }],
  // Its audit records name no file, so those of our own trial could not be told from a victim's.
  refusals: [[/dec=deny|Operation not permitted/]],
  affects: 'Programs that no package brought',
  stages: { locks: /fapolicyd/i },
  formats: [{ files: /\/fapolicyd\/.*rules/, key: (line) => (line.startsWith('%') ? assigned(line) : undefined) }],
  generated: [
    [/^\/etc\/fapolicyd\/compiled\.rules$/, 'it is generated. Edit a file in /etc/fapolicyd/rules.d instead.'],
  ],
  // Its unit compiles the rules as it starts.
  regenerate: { when: /^file:\/etc\/fapolicyd\//, script: 'systemctl try-restart fapolicyd' },
  beforeEnabling: { fapolicyd: script(import.meta.url, 'trust.sh') },
  trials: [strangerRefused],
  guards: [programsTrusted],
  remedies: [enabledWithCare('fapolicyd')],
};
