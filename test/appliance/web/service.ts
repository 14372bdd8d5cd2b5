/** The service in this process, over the journal of a simulated target. */
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { serviceConfig } from '../../../appliance/web/config.js';
import { Runner } from '../../../appliance/web/runs/runner.js';
import { startService } from '../../../appliance/web/service.js';
import { Tokens } from '../../../appliance/web/tokens.js';
import '../cli/bin.js';

export function stationFor(id, w, more = {}) {
  const shelf = { home: w.folder, target: id, answers: join(w.folder, 'answers.yaml') };
  return { ...shelf, id, skill: 'sim', address: { target: id }, lateMs: 0, staleMs: 1000, reports: [], ...more };
}

export async function served(w, settings = {}, { report, others = [] } = {}) {
  const tokens = new Tokens(w.folder);
  const keys = {
    olga: tokens.add({ name: 'olga', role: 'operator' }),
    ada: tokens.add({ name: 'ada', role: 'auditor' }),
  };
  const service = await startService({
    ...{ tokens, baseDir: w.folder, memoryFile: join(w.folder, 'memory.db'), log: () => {}, report },
    alerts: { stale_seconds: 300, late_seconds: 900 },
    config: serviceConfig.parse({ port: 0, ...settings }),
    targets: [stationFor('sim', w, { reports: report ? ['html'] : [] }), ...others],
    runner: new Runner(join(w.folder, 'no-run-is-started-here.js'), () => w.model()),
  });
  onTestFinished(() => service.close().then(() => tokens.close()));

  const ask = (path, { token = keys.olga, body, headers, ...init } = {}) =>
    fetch(service.url + (path.startsWith('/') ? path : `/api/targets/sim/${path}`), {
      ...(body && { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) }),
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      ...init,
    });
  return { url: service.url, tokens, keys, ask, read: async (path, options) => (await ask(path, options)).json() };
}
