/** The process of one run that the service started. It is given its job as JSON, and borrows the service's model. */
import { Refusal, messageOf } from '../errors.js';
import { run } from '../loop/run.js';
import { BorrowedModel, tellService } from '../web/runs/borrowed-model.js';
import type { Job } from '../web/runs/protocol.js';
import { createHost } from './host.js';
import { EXIT, ignoreClosedOutput } from './output.js';
import { catchUp, withParts } from './parts.js';

async function work({ configFile, target: name, skill, options }: Job, signal: AbortSignal): Promise<void> {
  const target = await createHost(() => ({ config: configFile, target: name, skill })).target();
  const { approval } = target.settings;
  await withParts(target, {}, (parts) => {
    catchUp(target, parts);
    return run({ ...parts, model: new BorrowedModel() }, { ...options, approval }, signal);
  });
}

// systemd may signal this process as well as the service, so a second signal does not hurry it.
const stopping = new AbortController();
const stop = (): void => stopping.abort(new Refusal('Stopped by the service.', 'Start a run to go on.'));
process.on('SIGTERM', stop).on('SIGINT', stop).on('disconnect', stop);
ignoreClosedOutput();

try {
  await work(JSON.parse(process.argv[2] ?? '') as Job, stopping.signal);
} catch (error) {
  if (error !== stopping.signal.reason) {
    process.exitCode = EXIT.error;
    await tellService({ type: 'failed', message: messageOf(error) });
  }
}
if (process.connected) process.disconnect();
