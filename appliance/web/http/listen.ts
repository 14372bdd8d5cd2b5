import { getRequestListener } from '@hono/node-server';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { Refusal, messageOf } from '../../errors.js';
import { decodeText } from '../../support/text.js';
import { credentialOr } from '../../support/credential.js';
import type { ServiceConfig } from '../config.js';
import { isLoopback } from '../../support/loopback.js';

export interface Listening {
  url: string;
  close(): Promise<void>;
}

const PATIENCE = { headersTimeout: 10_000, requestTimeout: 30_000 };
const MOST_CONNECTIONS = 1024;

function createServer({ address, tls }: ServiceConfig, baseDir: string): http.Server {
  if (!tls) {
    if (isLoopback(address)) return http.createServer(PATIENCE);
    throw new Refusal(
      `service.address is ${address}, where tokens would cross the network in the clear.`,
      'Set service.tls.certificate and service.tls.key, or keep to 127.0.0.1 and use an SSH tunnel.',
    );
  }
  try {
    const read = (file: string): string => decodeText(readFileSync(credentialOr(resolve(baseDir, file))));
    const [cert, key] = [tls.certificate, tls.key].map(read);
    if (!cert?.trim() || !key?.trim()) throw new Error('a file is empty');
    return https.createServer({ ...PATIENCE, cert, key, minVersion: 'TLSv1.2' });
  } catch (error) {
    throw new Refusal(
      `Cannot use the certificate ${tls.certificate} with the key ${tls.key}: ${messageOf(error)}.`,
      'Give a PEM certificate and its PEM key, without a passphrase.',
    );
  }
}

export async function listen(
  config: ServiceConfig,
  baseDir: string,
  fetch: (request: Request) => Response | Promise<Response>,
): Promise<Listening> {
  const server = createServer(config, baseDir);
  const answer = getRequestListener(fetch, { overrideGlobalObjects: false });
  server.maxConnections = MOST_CONNECTIONS;
  server.on('request', (request, response) => void answer(request, response));
  await once(server.listen(config.port, config.address), 'listening').catch((error: unknown) => {
    throw new Refusal(
      `Cannot listen on ${config.address}, port ${config.port}: ${messageOf(error)}.`,
      'Is the service already running? If not, choose another port with --port, or correct service.address.',
    );
  });
  const host = isIPv6(config.address) ? `[${config.address}]` : config.address;
  return {
    url: `${config.tls ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
