/**
 * A clone has no network. Its package manager reaches the configured repositories through our SSH connection, and this
 * proxy refuses everything else. The clone's own services are not told of it.
 */
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import type { Connection } from '../ssh/connection.js';

const placeOf = ({ hostname, port, protocol }: URL): string =>
  `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;

/** Returns what serves one connection from the clone. */
export function repositoryProxy(repositories: string[]): (stream: Duplex) => void {
  const allowed = new Set(repositories.map((url) => placeOf(new URL(url))));
  const permitted = (url: string): URL | undefined =>
    URL.canParse(url) && allowed.has(placeOf(new URL(url))) ? new URL(url) : undefined;
  const server = createServer(({ url = '', method, headers }, answer) => {
    const target = permitted(url);
    if (target?.protocol !== 'http:' || (method !== 'GET' && method !== 'HEAD'))
      return void answer.writeHead(403).end();
    request(target, { method, headers, agent: false }, (reply) =>
      pipeline(reply, answer.writeHead(reply.statusCode ?? 502, reply.headers), () => undefined),
    )
      .on('error', () => answer.destroy())
      .end();
  });
  server.on('connect', ({ url }, stream: Duplex) => {
    const target = permitted(`https://${url}`);
    stream.on('error', () => undefined);
    if (!target) return void stream.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const socket = connect(Number(target.port || 443), target.hostname, () => stream.write('HTTP/1.1 200 OK\r\n\r\n'));
    pipeline(stream, socket, stream, () => socket.destroy());
  });
  return (stream) => server.emit('connection', stream);
}

/** For `SshGuest.onConnect`. Where sshd forwards no ports, the fixes that need a package wait for a repository. */
export function lendRepositories(repositories: string[]): (connection: Connection) => Promise<string> {
  const serve = repositoryProxy(repositories);
  return ({ client }) =>
    new Promise((resolve) => {
      client.on('tcp connection', (_, accept) => serve(accept()));
      client.forwardIn('127.0.0.1', 0, (error, port) =>
        resolve(
          error ? '' : `export {http,https}_proxy=http://127.0.0.1:${port} no_proxy=localhost,127.0.0.1,$HOSTNAME; `,
        ),
      );
    });
}
