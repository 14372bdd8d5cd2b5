/** One life of the child process, and the calls in flight to it. */
import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from '../../support/assets.js';
import { Declined, Outage, Refusal } from '../../errors.js';
import { untilAborted } from '../../support/abort.js';
import { MOST_SEQUENCES } from './fit.js';
import type { Answer, Calls } from './protocol.js';

/** A process that leaves a cancellation unanswered for this long hangs, and is replaced. */
const HANG_MS = 60_000;
const KEPT_LOG_CHARACTERS = 600;

export class Channel {
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  /** For each cancelled call that the child has not answered. */
  private readonly hangTimers = new Map<number, NodeJS.Timeout>();
  private nextId = 0;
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
      for (const id of this.waiting.keys()) this.settle({ id, failure: this.death });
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
    input: Calls[Name]['input'],
    signal: AbortSignal,
  ): Promise<Calls[Name]['output']> {
    signal.throwIfAborted();
    if (this.death !== undefined) throw new Outage('model', this.death);
    const id = this.nextId++;
    const answered = new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    this.holdOpen(true);
    this.send({ id, name, input });
    const answer = await untilAborted(answered, signal).catch((error: unknown) => {
      this.cancel(id);
      throw error;
    });
    if ('output' in answer) return answer.output as Calls[Name]['output'];
    if (answer.cure !== undefined) throw new (answer.declined ? Declined : Refusal)(answer.failure, answer.cure);
    // After a failure inside llama.cpp its state is unknown.
    await this.kill();
    throw new Outage('model', answer.failure);
  }

  async kill(): Promise<void> {
    this.holdOpen(true);
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private send(message: object): void {
    this.child.send(message, (error) => error && this.child.kill('SIGKILL'));
  }

  private cancel(id: number): void {
    this.send({ id, name: 'cancel' });
    if (this.waiting.has(id)) this.hangTimers.set(id, setTimeout(() => this.child.kill('SIGKILL'), HANG_MS).unref());
  }

  private settle(answer: Answer): void {
    this.waiting.get(answer.id)?.(answer);
    this.waiting.delete(answer.id);
    clearTimeout(this.hangTimers.get(answer.id));
    this.hangTimers.delete(answer.id);
    if (this.waiting.size === 0 && this.alive) this.holdOpen(false);
  }

  /** An idle model does not keep the appliance from exiting. */
  private holdOpen(hold: boolean): void {
    for (const handle of [this.child, this.child.channel, this.child.stderr as Socket | null]) {
      if (hold) handle?.ref();
      else handle?.unref();
    }
  }
}
