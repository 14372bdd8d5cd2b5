/** Calls to a model that another process holds: llama.cpp's own process, or the service that lends a run its model. */
import { Declined, Outage, Refusal, messageOf } from '../errors.js';
import { untilAborted } from '../support/abort.js';

type Methods = Record<string, (input: never, signal: AbortSignal) => unknown>;

export type Question = { type: 'call'; id: number; name: string; input: unknown } | { type: 'cancel'; id: number };

/** A failure with a cure is a refusal, and any other an outage. */
type Failure = { failure: string; cure?: string; retryMs?: number; declined?: { always: boolean } };

/** Every call gets one answer, a cancelled one too. */
export type Answer = { id: number } & ({ output: unknown } | Failure);

function failureOf(error: unknown): Failure {
  const declined = error instanceof Declined ? { always: error.always } : undefined;
  if (error instanceof Refusal) return { failure: error.reason, cure: error.cure, declined };
  return { failure: messageOf(error), retryMs: error instanceof Outage ? error.retryMs : undefined };
}

function errorOf({ failure, cure, retryMs, declined }: Failure): Error {
  if (cure === undefined) return new Outage('model', failure, retryMs);
  return declined ? new Declined(failure, cure, declined.always) : new Refusal(failure, cure);
}

export class Caller<Remote extends Methods> {
  /** By id, the calls that have no answer yet. */
  readonly waiting = new Map<number, (answer: Answer) => void>();
  private nextId = 0;

  constructor(private readonly send: (question: Question) => void) {}

  async call<Name extends keyof Remote & string>(
    name: Name,
    input: Parameters<Remote[Name]>[0],
    signal: AbortSignal,
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    signal.throwIfAborted();
    const id = this.nextId++;
    const answered = new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    this.send({ type: 'call', id, name, input });
    const answer = await untilAborted(answered, signal).catch((error: unknown) => {
      if (this.waiting.has(id)) this.send({ type: 'cancel', id });
      throw error;
    });
    if ('output' in answer) return answer.output as Awaited<ReturnType<Remote[Name]>>;
    throw errorOf(answer);
  }

  readonly hear = (answer: Answer): void => {
    this.waiting.get(answer.id)?.(answer);
    this.waiting.delete(answer.id);
  };
}

export class Answerer {
  private readonly running = new Map<number, AbortController>();

  constructor(
    private readonly methods: Methods,
    private readonly send: (answer: Answer) => void,
  ) {}

  async hear(question: Question): Promise<void> {
    const { id } = question;
    if (question.type === 'cancel') return this.running.get(id)?.abort();
    const controller = new AbortController();
    this.running.set(id, controller);
    try {
      this.send({ id, output: await this.methods[question.name]?.(question.input as never, controller.signal) });
    } catch (error) {
      this.send({ id, ...failureOf(error) });
    } finally {
      this.running.delete(id);
    }
  }

  cancelAll(): void {
    for (const controller of this.running.values()) controller.abort();
  }
}
