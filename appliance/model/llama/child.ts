/** The process that holds the model. A native assert or a GPU out of memory ends this one, not the appliance. */
import { Answerer, type Question } from '../calls.js';
import { Engine } from './engine.js';
import type { Calls } from './protocol.js';

/** The first call loads it. */
let engine: Engine;

const calls: Calls = {
  load: async (loading) => (engine = await Engine.load(loading)).loaded,
  count: (text) => engine.countTokens(text),
  complete: (request, signal) => engine.complete(request, signal),
};
const answerer = new Answerer(calls, (answer) => process.send?.(answer));

/** A plain exit would wait for the native threads. */
function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

process.on('message', (question: Question) => void answerer.hear(question));
process.on('disconnect', die);
if (!process.connected) die();
