/** Spells out what a short plan implies, so that the change that is recorded is the whole change. */
import type { TestView } from '../../scap/oval/types.js';
import { whyGenerated } from '../../subsystems/index.js';
import { splitLines, squeeze } from '../../subsystems/lines.js';
import { isPamStack } from '../../subsystems/pam/stack.js';
import { distinct } from '../grammar.js';
import { forPrompt } from '../prompt-text.js';
import type { Need } from '../needs/need.js';
import { finds } from '../../scap/oval/entities.js';
import { removal } from '../../scap/oval/mode.js';
import { isAt, placesOf, textObjects } from '../../scap/oval/places.js';
import { wantsNone } from '../needs/system.js';
import { patternOf } from '../needs/text.js';
import { quotedLines } from '../rule-text.js';
import { type Situation, textsOf } from '../situation.js';
import { keyOf, linesInReach, standsAlone } from '../steps/edit.js';
import { fillText } from '../../subsystems/site.js';
import type { Step, StepOf } from '../../subsystems/steps.js';
import { worldAfter } from './rehearsal.js';

/** Puts the failing files in the place of their label. It runs before the plan is parsed. */
export function withFailingFiles(step: unknown, needs: Need[]): unknown {
  const { paths, mode } = (step ?? {}) as { paths?: unknown; mode?: unknown };
  const failing = needs.find((need) => Array.isArray(paths) && paths[0] === need.failing?.label)?.failing?.paths;
  if (!failing || failing.length === 1) return step;
  // A number for many files is a ceiling: it must not open up those that are stricter already.
  const ceiling = typeof mode === 'string' && /^0?[0-7]{3}$/.test(mode) ? removal(~parseInt(mode, 8) & 0o777) : '';
  return { ...(step as object), paths: failing, ...(ceiling && { mode: ceiling }) };
}

/** Lines that belong together. Set one by one, a `fi` or a `}` would be taken for one that the file has already. */
const BLOCK = /[{}\\]\s*$|^\s*(?:<|(?:if|then|else|fi|for|while|until|do|done|case|esac)\b)/m;

/** A brief may show several lines as one example, and a model then writes them as one step. It runs before parsing too. */
export function lineByLine(step: unknown): unknown[] {
  const { step: kind, line, replace } = (step ?? {}) as Record<string, unknown>;
  if (kind !== 'set_line' || typeof line !== 'string' || replace !== undefined) return [step];
  if (!line.trim() || BLOCK.test(line)) return [step];
  return splitLines(line).flatMap((one) => (one.trim() ? { ...(step as object), line: one } : []));
}

/** A setting is only set once every other line that sets it, in the files that matter, agrees. */
export function withCorrections(steps: Step[], situation: Situation): Step[] {
  const unique = distinct(steps.map((step) => (step.step === 'set_line' ? inHouseStyle(step, situation) : step)));
  const after = worldAfter(unique, situation).files;
  const settings = unique.filter((step) => step.step === 'set_line');
  const intended = settings.map(({ line }) => squeeze(fillText(line, situation.site)));
  const corrections = settings.flatMap((step) =>
    [...situation.files.values()].flatMap((file) => {
      if (whyGenerated(file)) return [];
      return linesInReach(after[file.path]?.text ?? file.bytes.toString(), step)
        .filter((line) => !intended.includes(squeeze(line)) && contradicts(file.path, line, step, situation))
        .map((line): Step => ({
          step: 'set_line',
          path: file.path,
          // A line that is named would be replaced in every section.
          ...(step.section === undefined ? { replace: squeeze(line) } : { section: step.section }),
          line: step.line,
        }));
    }),
  );
  return distinct([...unique, ...corrections]);
}

/**
 * A check may be content with one of two lines where the rule asks for both. So a plan that sets some of the rule's
 * lines in a file gets each other one that an unmet test looks for there.
 */
export function withSiblings(steps: Step[], situation: Situation): Step[] {
  const quoted = quotedLines(situation.rule);
  const written = steps.filter(standsAlone).filter(({ line }) => quoted.includes(squeeze(line)));
  const after = worldAfter(steps, situation).files;
  const siblings = distinct(written.map(({ path }) => path)).flatMap((path) =>
    situation.tests
      .filter((test) => test.unmet && !test.escape && !wantsNone(test) && readsFile(test, path))
      .filter((test) => !finds(patternOf(test), after[path]?.text ?? ''))
      .flatMap((test) => quoted.find((line) => finds(patternOf(test), line)) ?? [])
      .map((line): Step => ({ step: 'set_line', path, line })),
  );
  return distinct([...steps, ...siblings.filter(standsAlone)]);
}

function readsFile(test: TestView, path: string): boolean {
  return textObjects(test)
    .flatMap(placesOf)
    .some((place) => isAt(path, place));
}

/** Some programs demand spaces around `=` and others forbid them, so a line follows the rest of its file. */
function inHouseStyle(step: StepOf<'set_line'>, situation: Situation): Step {
  const assignment = /^([\w.-]+)( ?= ?)(?=\S)/;
  const lines = splitLines(textsOf(situation).get(step.path) ?? '');
  const [sign, ...others] = distinct(lines.flatMap((line) => assignment.exec(line)?.[2] ?? []));
  return sign === undefined || others.length > 0 ? step : { ...step, line: step.line.replace(assignment, `$1${sign}`) };
}

function contradicts(path: string, line: string, step: StepOf<'set_line'>, situation: Situation): boolean {
  const key = keyOf(step.path, step.line);
  if (key === undefined || keyOf(path, line) !== key || isPamStack(path)) return false;
  if (forPrompt(line, situation.site) !== line) return false;
  if (situation.notInEffect.some(({ paths }) => paths?.includes(path))) return true;
  const text = step.section === undefined ? line : `\n[${step.section}]\n${line}\n`;
  return situation.tests.some(
    (test) => test.unmet && test.check === 'all' && readsFile(test, path) && finds(patternOf(test), text),
  );
}
