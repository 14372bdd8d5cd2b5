import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openModel } from '../../appliance/model/open.js';
import { backEndSuite, file } from '../real/model/back-end-suite.js';
import { llamaServer, noServer } from '../real/model/setup.js';

async function endpoint() {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-endpoint-'));
  writeFileSync(join(folder, 'key'), 'a-test-key\n');
  const server = await llamaServer(file, join(folder, 'key'));
  await server.start();
  return {
    model: openModel({ endpoint: server.endpoint, api_key_file: 'key' }, folder),
    crash: server.stop,
    recover: server.start,
    end: () => server.stop().then(() => rmSync(folder, { recursive: true })),
  };
}

backEndSuite('an endpoint', endpoint, noServer);
