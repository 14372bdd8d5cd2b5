/** Talks to the configured address and no other, and keeps the key out of every message. */
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { resolve } from 'node:path';
import { Declined, Outage, Refusal } from '../../errors.js';
import { causeOf, readKey, retryAfter } from '../../support/remote.js';
import type { ModelConfig } from '../config.js';
import { OVERFLOW_CURE } from '../request.js';

const QUOTED_CHARACTERS = 400;
const LONGEST_EVENT = 2 ** 20;

/** The server took the request and failed on it. That may be the request's fault or the server's. */
export class ServerFault extends Outage {}

export function apiKey({ api_key_file: file }: ModelConfig, baseDir: string): string | undefined {
  return file === undefined ? undefined : readKey(resolve(baseDir, file), 'api_key_file', 'model');
}

/** For routes that only some servers have. */
export function absent(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
  return undefined;
}

export class Http {
  constructor(
    /** Ends in the API's version, such as `/v1`. */
    readonly base: string,
    private readonly key: string | undefined,
  ) {}

  quote(text: string): string {
    return (this.key ? text.replaceAll(this.key, '[key]') : text).slice(0, QUOTED_CHARACTERS).trim();
  }

  outage(error: unknown, Kind = Outage): Outage {
    return new Kind('model', `${this.base}: ${this.quote(causeOf(error))}`, 0);
  }

  /** Gets `path`, or posts `body` to it. */
  async send(path: string, body: object | undefined, signal: AbortSignal): Promise<Response> {
    try {
      const response = await fetch(new URL(path, `${this.base}/`), {
        method: body ? 'POST' : 'GET',
        headers: { 'content-type': 'application/json', ...(this.key && { authorization: `Bearer ${this.key}` }) },
        body: body && JSON.stringify(body),
        redirect: 'manual',
        signal,
      });
      if (!response.ok) throw this.failure(response, await response.text());
      return response;
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Refusal || error instanceof Outage ? error : this.outage(error);
    }
  }

  /** Undefined when the answer is not JSON. */
  async json(path: string, body: object | undefined, signal: AbortSignal): Promise<unknown> {
    const response = await this.send(path, body, signal);
    return response.json().catch((error: unknown) => {
      signal.throwIfAborted();
      if (!(error instanceof SyntaxError)) throw this.outage(error);
    });
  }

  /** The data of each server-sent event. */
  async *events(path: string, body: object, signal: AbortSignal): AsyncGenerator<string> {
    const response = await this.send(path, body, signal);
    const parser = new EventSourceParserStream({ maxBufferSize: LONGEST_EVENT });
    try {
      for await (const { data } of response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser) ?? []) {
        yield data.trim();
      }
    } catch (error) {
      signal.throwIfAborted();
      throw this.outage(error);
    }
  }

  /** Each line of the answer that is not empty. */
  async *lines(path: string, body: object, signal: AbortSignal): AsyncGenerator<string> {
    const response = await this.send(path, body, signal);
    let rest = '';
    try {
      for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        const lines = (rest + text).split('\n');
        rest = lines.pop() ?? '';
        if (rest.length > LONGEST_EVENT) throw new Error('a line of its reply has no end');
        yield* lines.filter((line) => line.trim());
      }
    } catch (error) {
      signal.throwIfAborted();
      throw this.outage(error);
    }
    if (rest.trim()) yield rest;
  }

  private failure({ status, headers }: Response, text: string): Error {
    const said = `HTTP ${status} ${this.quote(text)}`.trim();
    if (status === 500) return this.outage(said, ServerFault);
    if (status > 500 || status === 408 || status === 429)
      return new Outage('model', `${this.base}: ${said}`, retryAfter(headers));
    const refuse = (cure: string, Kind: new (reason: string, cure: string) => Refusal = Refusal): Refusal =>
      new Kind(`The endpoint ${this.base} answers ${said}`, cure);
    if (status < 400) return refuse('Redirects are not followed. Set endpoint under [model] to the final address.');
    if (status === 401 || status === 403) return refuse('Put its key in a file, and set api_key_file under [model].');
    if (status === 404 && !/\/v\d+$/.test(this.base))
      return refuse('Check endpoint under [model]. On most servers it ends in /v1.', Declined);
    if (/context/i.test(text)) return refuse(OVERFLOW_CURE, Declined);
    return refuse(
      'Set endpoint under [model] to an OpenAI-compatible server that supports json_schema replies.',
      Declined,
    );
  }
}
