import { Caller } from '../../model/calls.js';
import type { Completion, Model, ModelInfo, Request } from '../../model/model.js';
import type { FromRun, ModelCalls } from './protocol.js';

/** Where the service has gone, the run is already being stopped, so a message that is lost does no harm. */
export function tellService(message: FromRun): Promise<void> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, () => resolve()));
}

/** The service's one model, as the process of a run sees it. */
export class BorrowedModel implements Model {
  private readonly caller = new Caller<ModelCalls>((question) => void tellService(question));

  constructor() {
    process.on('message', this.caller.hear);
  }

  info(signal: AbortSignal): Promise<ModelInfo> {
    return this.caller.call('info', undefined, signal);
  }

  countTokens(text: string, signal: AbortSignal): Promise<number> {
    return this.caller.call('countTokens', text, signal);
  }

  complete(request: Request, signal: AbortSignal): Promise<Completion> {
    return this.caller.call('complete', request, signal);
  }

  close(): Promise<void> {
    process.off('message', this.caller.hear);
    return Promise.resolve();
  }
}
