import { script } from '../../host/ssh/scripts.js';
import { type Gap, type Probe, NoAnswer, evidenceLines, subjectOf } from '../evidence.js';

const MESSAGE = script(import.meta.url, 'message.sh');
/** Only the kernel can log as `kern`. */
const FACILITY = /\b(?:auth|authpriv|cron|daemon|ftp|lpr|mail|news|user|local\d)(?=\.\*)/g;

/** An earlier `stop`, a file that is never included, or a daemon that has not read it: each loses the message. */
export const messageArrives: Probe = async (tests, view) => {
  const lines = evidenceLines(tests, /^\/etc\/rsyslog\./, view);
  const gaps: Gap[] = [];
  let tried = false;
  for (const facility of new Set(subjectOf(tests).match(FACILITY))) {
    const routes = lines.filter(({ line }) => line.includes(`${facility}.*`));
    const logs = routes.flatMap(({ line }) => /(?:\s-?|file=")(\/[^\s;"]+)/i.exec(line)?.[1] ?? []);
    if (logs.length === 0) continue;
    tried = true;
    const answer = await view.ask(MESSAGE, `${facility}.info`, ...logs);
    if (answer !== 'arrived' && !answer.startsWith('lost')) throw new NoAnswer(`logger says: ${answer}`);
    const from = answer.includes('stigwright')
      ? ''
      : answer.replace(/^lost(?: (.+))?/, (_, names?: string) => (names ? ` from ${names}` : ''));
    const text = `a message of the facility ${facility}${from} does not reach ${logs.join(' or ')}`;
    if (answer !== 'arrived') gaps.push({ text, paths: routes.map(({ path }) => path) });
  }
  return tried ? { asked: 'a logged message', gaps } : undefined;
};
