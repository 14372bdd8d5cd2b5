/** Grading one rule from its slice, against the full scan for truth and `oscap xccdf eval --rule` for speed. */
import { Refusal } from '../appliance/errors.js';
import type { Rule } from '../skills/stig/scap/content/types.js';
import { archiveOf } from '../skills/stig/host/ssh/archive.js';
import { published } from '../skills/stig/scap/scan/scanner.js';
import { linesOf, outputOf, script } from '../skills/stig/host/ssh/scripts.js';
import type { Assessment, GradingTrial } from './results.js';
import { type Rig, resultsIn, timed } from './rig.js';

const TIME_RULES = script(import.meta.url, 'time-rules.sh');
const SAMPLE = 10;

/** Timed inside the guest, so that the scanner is not charged for the content's way there, as a slice is. */
async function timeScanner({ parts, signal }: Rig, rules: Rule[]): Promise<number[]> {
  const { files, args } = published(parts.content);
  const ids = rules.map(({ id }) => id).join(' ');
  const outcome = await parts.guest.run(
    { script: TIME_RULES, args: [ids, ...args], input: await archiveOf(files), seconds: parts.config.scan_seconds },
    signal,
  );
  if (outcome.code !== 0) throw new Refusal(`oscap failed: ${outputOf(outcome)}`, 'Give the command again to resume.');
  return linesOf(outcome.stdout).map((line) => {
    const [began = 0, ended = 0] = line.split(' ').map(Number);
    return Math.round(1000 * (ended - began));
  });
}

export async function gradingTrial(rig: Rig, before: Assessment): Promise<GradingTrial> {
  const { scanner, content } = rig.parts;
  const disagreements: string[] = [];
  const times = new Map<Rule, number>();
  for (const rule of content.rules) {
    const [scan, ms] = await timed(() => scanner.slice([rule.id], rig.signal));
    times.set(rule, ms);
    if (resultsIn(scan).verdicts.get(rule.id) !== before.verdicts[rule.shortId]) disagreements.push(rule.shortId);
  }
  const open = content.rules.filter(({ shortId }) => before.verdicts[shortId] === 'fail');
  const sampled = open.filter((_, at) => at % Math.ceil(open.length / SAMPLE) === 0);
  const scannerTimes = await timeScanner(rig, sampled);
  const sample = sampled.map((rule, at) => ({
    rule: rule.shortId,
    sliceMs: times.get(rule) ?? 0,
    oscapMs: scannerTimes[at] ?? 0,
  }));
  return { disagreements, sample };
}
