import type { ChildProcess } from 'node:child_process';
import { Answerer } from '../../model/calls.js';
import type { Model } from '../../model/model.js';
import type { FromRun, ModelCalls } from './protocol.js';

/** Answers the calls of a run's `BorrowedModel` until its process ends. */
export function lendModel(model: Model, child: ChildProcess): void {
  const calls: ModelCalls = {
    info: (_, signal) => model.info(signal),
    countTokens: (text, signal) => model.countTokens(text, signal),
    complete: (request, signal) => model.complete(request, signal),
  };
  // The callback takes the error of sending to a run that has ended meanwhile.
  const answerer = new Answerer(calls, (answer) => child.send(answer, () => undefined));
  child.on('message', (message: FromRun) => {
    if (message.type !== 'failed') void answerer.hear(message);
  });
  child.once('exit', () => answerer.cancelAll());
}
