/** Knows a change by what it does. A script that only installs a package is the same as the step that does. */
import { isDeepStrictEqual } from 'node:util';
import type { Applied, Change } from '../../../appliance/sdk.js';
import { isLiteral } from '../shell/text.js';
import { requestOf } from '../subsystems/packages/simulate.js';
import { type Step, changeOf } from '../subsystems/steps.js';
import { changeBody } from '../undo/change-body.js';
import { effectsOfChange, traceOfChange } from '../undo/effects.js';
import { Footprint } from '../undo/footprint.js';

/** With any other option, such as --no-install-recommends, other packages may come. */
const PLAIN_OPTION = /^-(?:[yq]+|o.*|-(?:yes|assumeyes|assume-yes|quiet))$/;
const SILENCE: Step = { step: 'shell', script: 'echo >/dev/null' };

/** The package steps that come to the same as a script, or else the script. */
function plainly(step: Step): Step[] {
  if (step.step !== 'shell') return [step];
  const change = changeOf([step]);
  if (effectsOfChange(change).some((effect) => 'beyond' in effect)) return [step];
  const asking = traceOfChange(change).calls.filter((call) => requestOf(call).length > 0);
  const steps = asking
    .flatMap(requestOf)
    .flatMap(({ verb, names }) =>
      names.map((name): Step => ({ step: 'package', name, state: verb === 'install' ? 'installed' : 'removed' })),
    );
  const isPlain = (word: string): boolean => isLiteral(word) && (!word.startsWith('-') || PLAIN_OPTION.test(word));
  if (steps.length === 0 || !asking.every(({ argv }) => argv.every(isPlain))) return [step];
  const reach = Footprint.of(changeOf([...steps, SILENCE])).lines;
  return [...Footprint.of(change).lines].every((line) => reach.has(line)) ? steps : [step];
}

function stepsOf({ body }: Change): Step[] | undefined {
  const known = changeBody.safeParse(body).data;
  if (known?.kind === 'script') return plainly({ step: 'shell', script: known.script });
  return known?.kind === 'steps' ? known.steps.flatMap(plainly) : undefined;
}

export function repeats(change: Change, failed: { change: Change; applied: Applied }): boolean {
  const { status, resources } = failed.applied;
  const steps = stepsOf(failed.change);
  // A script may have skipped its work, or failed at it, where a step would not.
  const wasDone = (step: Step): boolean => step.step !== 'package' || resources.includes(`package:${step.name}`);
  return status === 'ok' && steps !== undefined && steps.every(wasDone) && isDeepStrictEqual(stepsOf(change), steps);
}
