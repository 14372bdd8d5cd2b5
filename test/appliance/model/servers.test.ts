/** Stand-ins for the ways in which real servers alter, refuse or cut what they are given. */
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Declined, Refusal } from '../../../appliance/errors.js';
import { checkModel } from '../../../appliance/model/check.js';
import { openModel } from '../../../appliance/model/open.js';
import { never, serve } from './fixtures.js';
import { shellText } from './shell-text.js';

const SCRIPT = { type: 'object', properties: { script: { type: 'string', minLength: 1, maxLength: 2000 } } };
const request = (prompt, more = {}) => ({
  system: 's',
  prompt,
  schema: SCRIPT,
  maxTokens: 900,
  temperature: 0,
  seed: 1,
  ...more,
});

/** Its model copies the prompt into each free string. Its reply comes in pieces of a few bytes. */
async function server(
  { free = (text) => text, spell = (text) => text, refuses = () => false, context, told = 32_768, usage = true },
  config = {},
) {
  const bodies = [];
  const endpoint = await serve(async (incoming, response) => {
    if (incoming.url === '/v1/models')
      return response.end(JSON.stringify({ data: [{ id: 'm', max_model_len: told }] }));
    if (incoming.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const body = await json(incoming);
    bodies.push(body);
    if (refuses(body)) return response.writeHead(400).end('no');
    const prompt = body.messages[1].content;
    const write = (schema) => {
      if ('const' in schema) return schema.const;
      if (schema.anyOf) return write(schema.anyOf[0]);
      if (schema.items) return [write(schema.items)];
      if (!schema.properties) return free(prompt.length > 150 && prompt.includes('greeter') ? 'x' : prompt, schema);
      return Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, write(value)]));
    };
    const content = spell(JSON.stringify(write(body.response_format.json_schema.schema)));
    const tokens = Math.ceil(prompt.length / 4) + 40;
    const counts = { prompt_tokens: tokens > context ? context : tokens, completion_tokens: 9 };
    const event = { choices: [{ delta: { content }, finish_reason: 'stop' }], usage: usage ? counts : null };
    const bytes = Buffer.from(`data: ${JSON.stringify(event)}\n\n`);
    for (let at = 0; at < bytes.length; at += 61)
      await new Promise((sent) => response.write(bytes.subarray(at, at + 61), sent));
    response.end();
  });
  return Object.assign(openModel({ endpoint, ...config }, '.'), { bodies });
}

const unquoted = (text) => text.replace(/["\\\n]/g, '');

it.each([
  [
    'forbids escapes in a bounded string',
    { free: (text, schema) => (schema.maxLength || schema.minLength ? unquoted(text) : text) },
  ],
  ['refuses a long bound', { refuses: (body) => /maxLength/.test(JSON.stringify(body)) }],
])('any shell text arrives intact from a server that %s', async (_, quirk) => {
  const model = await server(quirk);
  await fc.assert(
    fc.asyncProperty(shellText, async (text) => {
      expect(JSON.parse((await model.complete(request(text), never)).text).script).toBe(text);
    }),
    { seed: 26, numRuns: 30 },
  );
  expect(await checkModel(model, never)).toMatchObject({ shellIntact: true, validPlan: true });
});

it.each([
  ['tidies spaces', { spell: (text) => text.replace(/ ([.!?,])/g, '$1') }, /alters shell text.*\[! -f/],
  ['loops on white space', { spell: () => `{"q":${' \n'.repeat(200)}` }, /disable_any_whitespace/],
])('refuses a server that %s before any work', async (_, quirk, message) => {
  await expect((await server(quirk)).info(never)).rejects.toThrow(message);
});

it('`model check` finds a server that forbids quotes in every free string', async () => {
  expect(await checkModel(await server({ free: unquoted }), never)).toMatchObject({
    shellIntact: false,
    shellFault: expect.stringContaining('forbid quotes'),
  });
});

it.each([
  [false, 64],
  [true, undefined],
])("sends vLLM's limit on a thought unless the server refuses it: %s", async (refusing, limit) => {
  const model = await server(
    { refuses: (body) => refusing && 'thinking_token_budget' in body },
    { profile: 'gemma-4-31b' },
  );
  expect((await model.complete(request('p', { thinkingTokens: 64 }), never)).stop).toBe('done');
  expect(model.bodies.at(-1).thinking_token_budget).toBe(limit);
});

describe('Ollama', () => {
  /** As release 0.24 answers, unless it `holds` less than it is asked for. */
  async function ollama(config, holds = Infinity) {
    const bodies = [];
    const known = {
      '/v1/models': { data: [{ id: 'm' }] },
      '/api/version': { version: '0.24.0' },
      '/api/show': { model_info: { 'general.architecture': 'llama', 'llama.context_length': 32_768 } },
    };
    const endpoint = await serve(async (incoming, response) => {
      if (incoming.url in known) return response.end(JSON.stringify(known[incoming.url]));
      if (incoming.url !== '/api/chat') return response.writeHead(404).end();
      const body = await json(incoming);
      bodies.push(body);
      const read = Math.min(Math.ceil(body.messages[1].content.length / 4) + 40, body.options.num_ctx ?? 4096, holds);
      const lines = [
        { message: { content: '', thinking: 'hm' } },
        { message: { content: JSON.stringify({ q: body.format.properties.q.const }) } },
        { message: { content: '' }, done_reason: 'stop', prompt_eval_count: read, eval_count: 9 },
      ];
      const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      for (let at = 0; at < bytes.length; at += 61)
        await new Promise((sent) => response.write(bytes.subarray(at, at + 61), sent));
      response.end();
    });
    return Object.assign(openModel({ endpoint, ...config }, '.'), { bodies });
  }

  it.each([
    [undefined, 16_384],
    [12_000, 12_000],
    [65_536, 32_768],
  ])(
    'with context_tokens = %s, is always asked for %d, and reads a long prompt whole',
    async (context_tokens, asked) => {
      const model = await ollama({ context_tokens });
      const long = request(' the'.repeat(6000), { schema: { type: 'object', properties: { q: { const: 1 } } } });
      expect(await model.complete(long, never)).toMatchObject({ stop: 'done', thought: 'hm', promptTokens: 6040 });
      expect((await model.info(never)).contextTokens).toBe(asked);
      for (const body of model.bodies) expect(body).toMatchObject({ truncate: false, options: { num_ctx: asked } });
    },
  );

  it('is refused where it cuts all the same', async () => {
    await expect((await ollama({}, 2048)).info(never)).rejects.toThrow(/cuts prompts/);
  });
});

describe('a server that cuts prompts', () => {
  const isCut = (error) =>
    error instanceof Refusal &&
    !(error instanceof Declined) &&
    /cuts prompts[^]*OLLAMA_CONTEXT_LENGTH/.test(error.message);
  const untold = (context, context_tokens, more = {}) => server({ context, told: null, ...more }, { context_tokens });

  it('is refused before any work, where it cuts at 4,096 tokens', async () => {
    await expect((await untold(4096, 16_384)).info(never)).rejects.toSatisfy(isCut);
  });

  it('serves where the config names its true context', async () => {
    expect((await (await untold(4096, 4096)).complete(request('word '.repeat(300)), never)).stop).toBe('done');
  });

  it('is refused at the first prompt that it would cut, however little', async () => {
    const model = await untold(8192, 32_768);
    expect((await model.complete(request('short'), never)).stop).toBe('done');
    await expect(model.complete(request('configuration '.repeat(2400)), never)).rejects.toSatisfy(isCut);
  });

  it('is found by `model check`, wherever it cuts', async () => {
    await expect(checkModel(await untold(16_384, 32_768), never)).rejects.toSatisfy(isCut);
  });

  it('is refused although it tells of a larger context', async () => {
    await expect((await server({ context: 2048 })).complete(request('the '.repeat(5000)), never)).rejects.toSatisfy(
      isCut,
    );
  });

  it('cannot be told from another where it counts nothing, and that is said', async () => {
    const { warning } = await (await untold(4096, 16_384, { usage: false })).info(never);
    expect(warning.reason).toContain('would not be noticed');
  });
});
