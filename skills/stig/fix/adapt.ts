/** Fits the content's fix to this guest, by what the subsystems know and what probes and trials have seen. */
import type { Change } from '../../../appliance/sdk.js';
import { script } from '../host/ssh/scripts.js';
import { testsOf } from './rules/catalogue.js';
import type { Rule } from '../scap/content/types.js';
import { readSed } from '../shell/options.js';
import type { Call } from '../shell/commands.js';
import { trace } from '../shell/trace.js';
import type { Files } from '../subsystems/evidence.js';
import { everyOf } from '../subsystems/index.js';
import { pathsIn } from './rule-text.js';
import { type Step, changeOf } from '../subsystems/steps.js';
import { changeBody } from '../undo/change-body.js';

const KEEP_LINKS = script(import.meta.url, 'keep-links.sh');

const remedyFor = ({ checks }: Rule, files: Files): Step[] =>
  everyOf('remedies').flatMap((find) => find(testsOf(checks), files));

/** The grade judges the content's script, whatever its exit code. */
const asStep = (text: string): Step => ({ step: 'shell', script: `(\n${text.trim()}\n) || true` });

function cutsLinks({ argv: [program, ...args] }: Call): boolean {
  const { has } = readSed(args);
  return program === 'sed' && has('i', 'in-place') && !has('follow-symlinks');
}

function preludeFor(fix: string, files: Files): string {
  const isLink = (path: string): boolean => files.file(path)?.type === 'l' && files.text(path) !== undefined;
  if (!pathsIn(fix).some(isLink)) return '';
  const { calls, unread } = trace(fix);
  return calls.some(cutsLinks) || unread.length > 0 ? KEEP_LINKS : '';
}

/** The operator's fix, and then the steps that make it last. One in another language, or with a secret, stays as it is. */
export function finished(fix: Change, steps: Step[]): Change {
  const body = changeBody.parse(fix.body);
  const isBash =
    body.kind === 'script' && /^(?!#!)|^#!\S*(?:\/| )(?:ba)?sh\s*$/m.test(body.script.split('\n')[0] ?? '');
  return isBash && steps.length > 0 ? changeOf([asStep(body.script), ...steps]) : fix;
}

/** For each of these rules, a subsystem's remedy, or failing that the content's fix. */
export function lentBy(rules: Rule[], files: Files): Step[] {
  return rules.flatMap((rule) => {
    const remedy = remedyFor(rule, files);
    return remedy.length > 0 || !rule.fix ? remedy : asStep(preludeFor(rule.fix.script, files) + rule.fix.script);
  });
}

/** Empty where the content's fix needs no help. `cures` close the gaps that earlier fixes of the rule left. */
export function adapt(rule: Rule, files: Files, cures: Step[]): Step[] {
  const { fix, counterparts = [] } = rule;
  if (counterparts.some((other) => remedyFor(other, files).length > 0))
    return [...lentBy(counterparts, files), ...cures];
  const needsHelp = remedyFor(rule, files).length > 0 || (fix && (preludeFor(fix.script, files) || cures.length > 0));
  return needsHelp ? [...lentBy([rule], files), ...cures] : [];
}
