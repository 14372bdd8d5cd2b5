/**
 * Whether what a check's commands printed is beyond doubt what DISA wants. It never says that it is a finding: whatever
 * is not confirmed is for a person to read.
 */
import { linesOf } from '../../host/ssh/scripts.js';
import { everyOf } from '../../subsystems/index.js';
import type { CheckStep } from './check-text.js';

/** Any output at all is the finding. */
const WANTS_SILENCE =
  /^If (?:any (?:output|results?|occurrences?|\w+s)\b[^,]* (?:is|are) (?:returned|found|produced)|any occurrences? [^,]* returns? from|(?:this|the command)\b[^,]* any (?:output|results?))[^,]*, this is a finding\.$/;
/** The sample shows what is right. */
const WANTS_SAMPLE = /\b(?:not|missing|commented|inactive|disabled|(?:other|greater|less|more)\b[^,]* than)\b/;
/** What a search says of a file that an optional package would have brought. */
const NO_FILE = /^\w+: .*: No such file or directory$/;

/** Without what differs between hosts that comply alike: file names, versions, spacing and letter case. */
function essenceOf(lines: string[]): Set<string> {
  const plain = lines
    .filter((line) => !NO_FILE.test(line))
    .map((line) => line.replace(/^\/[^\s:]+:(?:\d+:)?\s*/, ''))
    .filter((line) => !line.startsWith('#'))
    .map((line) => line.replace(/^(ii)\s+([^\s:]+).*/, '$1 $2').replace(/^\/\S+ (?=\S+$)/, ''))
    .map((line) =>
      line
        .toLowerCase()
        .replace(/\s*=\s*/g, '=')
        .replace(/\s+/g, ' '),
    );
  return new Set(plain);
}

export function confirms(step: CheckStep, output: string): boolean {
  const { command, sample, finding } = step;
  // A firewall lists its rules below its status, of which a sample with no table says nothing.
  const onlyStatus = asksRunningSystem(step) && command.endsWith(' status') && sample.length === 1;
  const lines = linesOf(output).slice(0, onlyStatus ? 1 : undefined);
  if (WANTS_SILENCE.test(finding) && !/\b(?:no|not)\b/.test(finding)) return lines.every((line) => NO_FILE.test(line));
  const [seen, wanted] = [essenceOf(lines), essenceOf(sample)];
  if (wanted.size === 0 || !WANTS_SAMPLE.test(finding)) return false;
  return seen.size === wanted.size && [...wanted].every((line) => seen.has(line));
}

/** These ask the running system, as the probes do. Their word is enough where no scanner has passed the rule. */
export function asksRunningSystem({ command }: CheckStep): boolean {
  return everyOf('liveCommands').some((live) => live.test(command.replace(/^sudo /, '')));
}
