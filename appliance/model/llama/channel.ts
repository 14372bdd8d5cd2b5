/** One life of the child process, and the calls in flight to it. */
import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from '../../support/assets.js';
import { Outage } from '../../errors.js';
import { type Answer, Caller, type Question } from '../calls.js';
import { MOST_SEQUENCES } from './fit.js';
import type { Calls } from './protocol.js';

/** A process that leaves a cancellation unanswered for this long hangs, and is replaced. */
const HANG_MS = 60_000;
const KEPT_LOG_CHARACTERS = 600;

export class Channel {
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly caller = new Caller<Calls>((question) => this.send(question));
  /** For each cancelled call that the child has not answered. */
  private readonly hangTimers = new Map<number, NodeJS.Timeout>();
  private log = '';
  private death: string | undefined;

  constructor(environment: NodeJS.ProcessEnv) {
    // Detached, so that Ctrl-C reaches only the appliance, which then winds down in order.
    this.child = fork(packagePath('dist/appliance/model/llama/child.js'), {
      detached: true,
      execArgv: [],
      // A stack would push the cause of an abort out of the log. Each sequence draws its token in a thread of the pool.
      env: { ...process.env, GGML_NO_BACKTRACE: '1', UV_THREADPOOL_SIZE: String(MOST_SEQUENCES), ...environment },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.child.stderr?.on('data', (data) => (this.log = (this.log + String(data)).slice(-KEPT_LOG_CHARACTERS)));
    this.child.on('message', (answer: Answer) => this.settle(answer));
    this.ended = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
    }).then((how) => {
      this.death = `the model's process ended (${how}) ${this.log}`.trim();
      for (const id of this.caller.waiting.keys()) this.settle({ id, failure: this.death });
    });
  }

  get alive(): boolean {
    return this.death === undefined && !this.child.killed;
  }

  /** Whether the process ended by its own fault, and was not killed. */
  get crashed(): boolean {
    return ['SIGABRT', 'SIGILL', 'SIGSEGV'].includes(this.child.signalCode ?? '');
  }

  async call<Name extends keyof Calls>(
    name: Name,
    input: Parameters<Calls[Name]>[0],
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    signal.throwIfAborted();
    if (this.death !== undefined) throw new Outage('model', this.death);
    this.holdOpen(true);
    try {
      return await this.caller.call(name, input, signal);
    } catch (error) {
      // After a failure inside llama.cpp its state is unknown.
      if (error instanceof Outage && error !== signal.reason) await this.kill();
      throw error;
    }
  }

  async kill(): Promise<void> {
    this.holdOpen(true);
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private send(question: Question): void {
    const kill = (): boolean => this.child.kill('SIGKILL');
    this.child.send(question, (error) => error && kill());
    if (question.type === 'cancel') this.hangTimers.set(question.id, setTimeout(kill, HANG_MS).unref());
  }

  private settle(answer: Answer): void {
    this.caller.hear(answer);
    clearTimeout(this.hangTimers.get(answer.id));
    this.hangTimers.delete(answer.id);
    if (this.caller.waiting.size === 0 && this.alive) this.holdOpen(false);
  }

  /** An idle model does not keep the appliance from exiting. */
  private holdOpen(hold: boolean): void {
    for (const handle of [this.child, this.child.channel, this.child.stderr as Socket | null]) {
      if (hold) handle?.ref();
      else handle?.unref();
    }
  }
}
