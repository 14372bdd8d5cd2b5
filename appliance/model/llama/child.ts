/** The process that holds the model. A native assert or a GPU out of memory ends this one, not the appliance. */
import { Declined, Refusal, messageOf } from '../../errors.js';
import { Engine } from './engine.js';
import type { Answer, Call, ToChild } from './protocol.js';

let engine: Engine | undefined;
const running = new Map<number, AbortController>();

async function perform(call: Call, signal: AbortSignal): Promise<unknown> {
  if (call.name === 'load') {
    engine = await Engine.load(call.input);
    return engine.loaded;
  }
  if (!engine) throw new Error('no model is loaded');
  return call.name === 'count' ? engine.countTokens(call.input) : engine.complete(call.input, signal);
}

async function answer(call: Call): Promise<Answer> {
  const { id } = call;
  const controller = new AbortController();
  running.set(id, controller);
  try {
    return { id, output: await perform(call, controller.signal) };
  } catch (error) {
    return error instanceof Refusal
      ? { id, failure: error.reason, cure: error.cure, declined: error instanceof Declined }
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
