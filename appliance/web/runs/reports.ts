import { fork } from 'node:child_process';
import { Refusal } from '../../errors.js';
import type { Report, ReportAnswer, ReportJob } from './protocol.js';

/** A report parses the whole content, so a process of its own writes it. */
export function reportBy(script: string, job: ReportJob, signal: AbortSignal): Promise<Report> {
  const child = fork(script, [JSON.stringify(job)], { execArgv: [], serialization: 'advanced', signal });
  return new Promise((resolve, reject) => {
    child.on('message', (answer: ReportAnswer) => {
      if ('body' in answer) resolve(answer);
      else reject(answer.cure === undefined ? new Error(answer.failure) : new Refusal(answer.failure, answer.cure));
    });
    child.on('error', reject);
    child.on('close', (code, by) => reject(new Error(`The report's process ended (${by ?? `exit code ${code}`})`)));
  });
}
