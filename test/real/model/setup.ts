import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { readGgufFileInfo } from 'node-llama-cpp';
import { vi } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { prepareTools } from '../../../appliance/model/weights/convert.js';
import { modelsFolder } from '../../../appliance/model/weights/manifest.js';

const folder = modelsFolder({}, packagePath('.'));
const serverProgram = join(folder, 'llama-server/bin/llama-server');

export const noServer = !existsSync(serverProgram) && 'llama-server is not installed; run scripts/llama-server.sh';

export const llamaTools = () => prepareTools(folder);

export async function makeTinyGemma(path) {
  const { python, llamaSource } = await llamaTools();
  const { metadata } = await readGgufFileInfo(join(llamaSource, 'models/ggml-vocab-gemma-4.gguf'));
  execFileSync(python, [packagePath('test/real/model/tiny-gemma4.py'), llamaSource, path], {
    input: JSON.stringify(metadata.tokenizer.ggml),
  });
}

/** The model processes that `parent` started. */
export function modelProcesses(parent = process.pid) {
  const children = readFileSync(`/proc/${parent}/task/${parent}/children`, 'utf8').split(' ').filter(Boolean);
  return children.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('child.js')).map(Number);
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

export async function llamaServer(file, keyFile) {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const args = ['-m', file, '--port', port, '--api-key-file', keyFile, '-c', 2048, '-np', 1, '-t', 1, '--no-warmup'];
  let child;
  return {
    endpoint,
    async start() {
      child = spawn(serverProgram, ['--host', '127.0.0.1', ...args.map(String)], {
        stdio: 'ignore',
        env: { ...process.env, OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' },
      });
      await vi.waitUntil(async () => (await fetch(`${endpoint}/health`).catch(() => undefined))?.ok, {
        timeout: 120_000,
        interval: 250,
      });
    },
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
}
