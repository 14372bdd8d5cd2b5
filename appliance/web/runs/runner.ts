/** Each run has a process of its own, so that neither its parsing nor its crash touches the service or another run. */
import { type ChildProcess, fork } from 'node:child_process';
import { Refusal } from '../../errors.js';
import type { Model } from '../../model/model.js';
import { lendModel } from './lend-model.js';
import type { FromRun, Job } from './protocol.js';

export class Runner {
  private readonly running = new Map<string, { child: ChildProcess; ended: Promise<unknown> }>();
  private model?: Model;
  private unloaded: Promise<void> = Promise.resolve();
  private closed = false;

  /** `script` is given its job as JSON, in its one argument. */
  constructor(
    private readonly script: string,
    private readonly openModel: () => Model,
  ) {}

  has(key: string): boolean {
    return this.running.has(key);
  }

  /** Resolves when the run is over: with what went wrong, if anything did. */
  start(key: string, job: Job): Promise<string | undefined> {
    if (this.closed) throw new Refusal('The service is stopping.', 'Start the run when it is back.');
    this.model ??= this.openModel();
    // Detached, so that Ctrl-C reaches only the service, which stops each run once.
    const child = fork(this.script, [JSON.stringify(job)], { detached: true, execArgv: [] });
    lendModel(this.model, child);
    const ended = failureOf(child).finally(() => this.release(key));
    this.running.set(key, { child, ended });
    return ended;
  }

  /** The run cuts its present action short, and leaves the target as last committed. */
  interrupt(key: string): void {
    this.running.get(key)?.child.kill('SIGTERM');
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const key of this.running.keys()) this.interrupt(key);
    await Promise.all([...this.running.values()].map(({ ended }) => ended));
    await this.unloaded;
  }

  /** Between runs the model's memory is free for others. */
  private release(key: string): void {
    this.running.delete(key);
    if (this.running.size > 0 || !this.model) return;
    this.unloaded = this.model.close();
    this.model = undefined;
  }
}

function failureOf(child: ChildProcess): Promise<string | undefined> {
  let told: string | undefined;
  child.on('message', (message: FromRun) => {
    if (message.type === 'failed') told = message.message;
  });
  return new Promise((resolve) => {
    child.on('error', (error) => resolve(`The run's process failed: ${error.message}`));
    child.on('close', (code, signal) => {
      const asked = signal === 'SIGTERM' && child.killed;
      const crash = `The run's process ended (${signal ?? `exit code ${code}`}). The next run cleans up and resumes.`;
      resolve(told ?? (code === 0 || asked ? undefined : crash));
    });
  });
}
