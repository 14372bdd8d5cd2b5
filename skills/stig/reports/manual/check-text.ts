/** Takes a check that DISA wrote for a person apart: each command, its sample output, and when that is a finding. */
import { linesOf } from '../../host/ssh/scripts.js';

export interface CheckStep {
  command: string;
  sample: string[];
  finding: string;
}

const PROMPT = /^\s*\$ +(?=\S)/;
const FINDING = /\bis (?:an? )?(?:CAT I+ )?finding\b/i;
const PROSE = /^(?:If|Note|Verify|Check|Determine|Example|Ask|Review|Confirm|Ensure|The|This)\b.* .*[.:]$/;

export function stepsOf(text: string): CheckStep[] {
  const steps: CheckStep[] = [];
  /** The commands that the next finding speaks of. */
  let judged: CheckStep[] = [];
  let sampling: CheckStep | undefined;
  for (const line of text.replace(/\\\s*\n\s*/g, '').split('\n')) {
    const [plain] = linesOf(line);
    if (PROMPT.test(line)) {
      sampling = { command: line.replace(PROMPT, '').trim(), sample: [], finding: '' };
      judged = [...judged.filter(({ finding }) => !finding), sampling];
      steps.push(sampling);
    } else if (plain && (FINDING.test(plain) || PROSE.test(plain))) {
      sampling = undefined;
      if (FINDING.test(plain)) for (const step of judged) step.finding = `${step.finding} ${plain}`.trim();
    } else if (plain) sampling?.sample.push(plain);
  }
  return steps;
}

/** Whether a finding is named before any command, or someone has to be asked. */
export function needsJudgement(text: string): boolean {
  const [opening = ''] = text.split(/^\s*\$ /m);
  return FINDING.test(opening) || /^\s*(?:Ask|Interview|Review|Examine|Inspect)\b/m.test(text);
}
