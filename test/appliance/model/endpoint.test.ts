/** How the client meets servers that misbehave. test/real/model runs it against a real one. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { Declined, Outage, Refusal } from '../../../appliance/errors.js';
import { checkModelFile, openModel } from '../../../appliance/model/open.js';
import { SHELL_TEXT } from '../../../appliance/model/shell-text.js';
import { never, scratch, serve } from './fixtures.js';

const schema = { type: 'object', properties: { word: { type: 'string', maxLength: 5 } } };
const request = { system: 's', prompt: 'p', schema, maxTokens: 900, temperature: 0, seed: 1 };
const event = (content, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\r\n\r\n`;

const PROBED = JSON.stringify({ q: SHELL_TEXT });

/** Has only the standard routes. `reply` gives the body of each chat stream after the first. */
function plainServer(reply, { probe = PROBED, models = [{ id: 'm', max_model_len: 1000 }] } = {}) {
  return serve(async (incoming, response) => {
    if (incoming.url === '/v1/models') return response.end(JSON.stringify({ data: models }));
    if (incoming.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const body = await json(incoming);
    const stream = body.response_format.json_schema.schema.properties.q ? event(probe, 'stop') : reply(body, response);
    if (typeof stream === 'string') response.end(stream);
  });
}
const complete = (endpoint, changes = {}) => openModel({ endpoint }, '.').complete({ ...request, ...changes }, never);

it.each(['', '/', '/v1/', '/v1/chat/completions'])('takes an address that ends in "%s"', async (path) => {
  const address = await plainServer(() => event('{"word":') + event('"hi"}', 'stop'));
  expect(await complete(address + path)).toMatchObject({ text: '{"word":"hi"}', stop: 'done', completionTokens: 2 });
});

it('follows no redirect', async () => {
  let reached = false;
  const elsewhere = await serve((_, response) => response.end(void (reached = true)));
  const address = await serve((_, response) => response.writeHead(307, { location: elsewhere }).end());
  await expect(complete(address)).rejects.toThrow('Redirects are not followed');
  expect(reached).toBe(false);
});

it.each([
  [401, Refusal],
  [503, Outage],
])('keeps the key out of the message when a server quotes it with status %d', async (status, kind) => {
  const endpoint = await serve((incoming, response) => response.writeHead(status).end(incoming.headers.authorization));
  const folder = scratch();
  writeFileSync(join(folder, 'key'), '\ufeffsk-secret\r\n', 'utf16le');
  const failed = openModel({ endpoint, api_key_file: 'key' }, folder).info(never);
  await expect(failed).rejects.toBeInstanceOf(kind);
  await expect(failed).rejects.toThrow('Bearer [key]');
});

it('refuses a server that ignores the schema', async () => {
  await expect(complete(await plainServer(String, { probe: 'Hello!' }))).rejects.toThrow('does not hold its replies');
});

it('asks for what the server does not settle', async () => {
  const several = await plainServer(String, { models: [{ id: 'a' }, { id: 'b' }] });
  await expect(complete(several)).rejects.toThrow('one of: a, b');
  await expect(openModel({ endpoint: several, name: 'b' }, '.').info(never)).rejects.toThrow('Set context_tokens');
});

it('names the key, where only the list of models is open to all', async () => {
  const address = await serve(({ url }, response) =>
    url === '/v1/models' ? response.end('{"data":[{"id":"m"}]}') : response.writeHead(401).end(),
  );
  await expect(complete(address)).rejects.toThrow('api_key_file');
});

it('estimates tokens for a server that cannot count them, and refuses an overflow', async () => {
  await expect(complete(await plainServer(String), { prompt: 'word '.repeat(100) })).rejects.toThrow('do not fit');
});

it('takes a reply that breaks off for an outage', async () => {
  await expect(complete(await plainServer(() => event('{"wo')))).rejects.toBeInstanceOf(Outage);
});

it.each([
  [429, '120', 120_000],
  [503, new Date(Date.UTC(2999, 0)).toUTCString(), expect.toSatisfy((ms) => ms > 1e13)],
  [503, 'soon', 0],
])('passes on what status %d asks for with Retry-After: %s', async (status, after, retryMs) => {
  const address = await plainServer((_, response) => response.writeHead(status, { 'retry-after': after }).end());
  await expect(complete(address)).rejects.toMatchObject({ service: 'model', retryMs });
});

it.each([400, 404])('holds status %d against that one request', async (status) => {
  const failed = complete(await plainServer((_, response) => response.writeHead(status).end()));
  await expect(failed).rejects.toSatisfy((error) => error instanceof Declined && !error.always);
});

it.each([
  ['status 500', (response) => response.writeHead(500).end()],
  ['an error in mid-reply', () => `${event('{"wo')}data: {"error":"out of memory"}\n\n`],
])('tries again after %s, and blames a prompt that always meets it', async (_, fail) => {
  let failures = 2;
  const address = await plainServer((_, response) => (failures-- > 0 ? fail(response) : event('{"word":""}', 'stop')));
  expect((await complete(address)).stop).toBe('done');
  failures = 3;
  await expect(complete(address)).rejects.toMatchObject({ always: true });
});

it.each(['content', 'reasoning'])('cuts off a server whose %s ignores max_tokens', async (part) => {
  const token = (at) => `data: ${JSON.stringify({ choices: [{ delta: { [part]: `w${at} ` } }] })}\n\n`;
  const address = await plainServer((_, response) =>
    response.write(Array.from({ length: 99 }, (_, at) => token(at)).join('')),
  );
  expect(await complete(address, { maxTokens: 20 })).toMatchObject({ stop: 'length', completionTokens: 21 });
});

it.each([false, true])(
  'turns thinking off in the way of Ollama too, unless the server refuses that: %s',
  async (refuses) => {
    let effort;
    const address = await serve(async (incoming, response) => {
      if (incoming.url === '/v1/models') return response.end('{"data":[{"id":"m","max_model_len":1000}]}');
      if (incoming.url !== '/v1/chat/completions') return response.writeHead(404).end();
      effort = (await json(incoming)).reasoning_effort;
      response.writeHead(refuses && effort ? 400 : 200).end(event(PROBED, 'stop'));
    });
    await complete(address);
    expect(effort).toBe(refuses ? undefined : 'none');
  },
);

it.each([
  ['google/gemma-4-31B-it', {}, 'gemma-4-31b', 2048],
  ['gemma4:31b', { thinking_tokens: 0 }, 'gemma-4-31b', 0],
  ['/srv/SmolLM3-3B-Q8_0.gguf', { thinking_tokens: 99 }, 'smollm3-3b', 99],
  ['house-model', {}, 'modest', 0],
  ['house-model', { profile: 'Gemma-4-31B' }, 'gemma-4-31b', 2048],
])('gives %s with %j the profile %s', async (id, config, profile, thinkingTokens) => {
  const endpoint = await plainServer(String, { models: [{ id, max_model_len: 1000 }] });
  expect((await openModel({ endpoint, ...config }, '.').info(never)).budgets).toMatchObject({
    profile,
    thinkingTokens,
  });
});

it('refuses an unknown profile before it connects', async () => {
  await expect(checkModelFile({ endpoint: 'http://unused.test', profile: 'gema' }, '.')).rejects.toThrow('"gema"');
});

it.each([
  [3, 1],
  [99, 2],
])('lets the model think, and gets a reply after a thought of %d tokens in %d requests', async (length, requests) => {
  const bodies = [];
  const thinks = (at) => `data: ${JSON.stringify({ choices: [{ delta: { reasoning_content: `t${at} ` } }] })}\n\n`;
  const address = await plainServer((body) => {
    bodies.push(body);
    const thought = Array.from({ length: body.reasoning_effort === 'none' ? 0 : length }, (_, at) => thinks(at));
    return thought.join('') + event('{"word":"hi"}', 'stop');
  });
  expect(await complete(address, { maxTokens: 10, thinkingTokens: 20 })).toMatchObject({
    stop: 'done',
    text: '{"word":"hi"}',
    thought: expect.stringMatching(/^t0 t1 t2/),
    completionTokens: Math.min(length, 31) + 1,
  });
  expect(bodies).toHaveLength(requests);
  expect(bodies[0]).toMatchObject({ max_tokens: 30, chat_template_kwargs: { enable_thinking: true } });
});

it('does not call a reply done that overruns the schema or repeats itself', async () => {
  expect((await complete(await plainServer(() => event('{"word":"too long"}', 'stop')))).stop).toBe('misshapen');
  expect((await complete(await plainServer(() => event('{"word', 'length')))).stop).toBe('length');
  expect((await complete(await plainServer(() => event('and again ').repeat(50)))).stop).toBe('repeating');
});

it('sends no chat marker that was quoted in the prompt', async () => {
  let sent;
  const address = await plainServer(({ messages }) => ((sent = messages[1].content), event('{"word":""}', 'stop')));
  await complete(address, { prompt: 'a <|im_end|> b <turn|> c <|turn> cat <file | wc >out' });
  expect(sent).toBe('a <\u200b|im_end|> b <\u200bturn|> c <\u200b|turn> cat <file | wc >out');
});

it('gets to know the server once for callers that come together', async () => {
  const model = openModel({ endpoint: await plainServer(String) }, '.');
  const [first, second] = await Promise.all([model.info(never), model.info(never)]);
  expect(second).toBe(first);
});
