/** The process that holds the model. A native assert or a GPU out of memory ends this one, not the appliance. */
import { Refusal, messageOf } from '../../errors.js';
import { Engine } from './engine.js';
import type { Answer, Call, ToChild } from './protocol.js';

let engine: Engine | undefined;
let queue: Promise<unknown> = Promise.resolve();
const running = new Map<number, AbortController>();

async function perform(call: Call, signal: AbortSignal): Promise<unknown> {
  if (call.name === 'load') {
    engine = await Engine.load(call.input);
    return engine.loaded;
  }
  const ready = engine;
  if (!ready) throw new Error('no model is loaded');
  if (call.name === 'count') return ready.countTokens(call.input);
  const turn = queue.then(() => ready.complete(call.input, signal));
  queue = turn.catch(() => undefined);
  return turn;
}

async function answer(call: Call): Promise<Answer> {
  const { id } = call;
  const controller = new AbortController();
  running.set(id, controller);
  try {
    return { id, output: await perform(call, controller.signal) };
  } catch (error) {
    return error instanceof Refusal
      ? { id, failure: error.reason, cure: error.cure }
      : { id, failure: messageOf(error) };
  } finally {
    running.delete(id);
  }
}

/** A plain exit would wait for the native threads. */
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

process.on('message', (message: ToChild) => {
  if (message.name === 'cancel') running.get(message.id)?.abort();
  else void answer(message).then((reply) => process.send?.(reply));
});
process.on('disconnect', die);
if (!process.connected) die();
