/** One contract, held against llama.cpp in a child process and against a real llama-server. */
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { Outage, Refusal } from '../../../appliance/errors.js';
import { fits } from '../../../appliance/model/json-schema.js';
import { findWeights } from '../../../appliance/model/weights/find.js';
import { never } from '../../appliance/model/fixtures.js';

export const { path: file } = await findWeights({ name: 'smollm2-1.7b-instruct' }, packagePath('.'));

// Prompts and replies are short because conda-forge's llama-server writes about one token a second.
const city = { type: 'object', properties: { city: { enum: ['Oslo', 'Paris', 'Rome'] } } };
const ask = (country, changes = {}) => ({
  system: 'Answer in JSON.',
  prompt: `What is the capital of ${country}?`,
  schema: city,
  maxTokens: 30,
  temperature: 0,
  seed: 1,
  ...changes,
});
const endless = { schema: { type: 'array', items: { type: 'integer' }, minItems: 400 } };

export const backEndSuite = (name, start, whyNot = false) =>
  describe(name, () => {
    let backEnd, model;
    beforeAll(async () => {
      if (!whyNot) ({ model } = backEnd = await start());
    });
    beforeEach(({ skip }) => skip(Boolean(whyNot), whyNot));
    afterAll(async () => {
      await model?.close();
      await backEnd?.end();
    });

    it('says what computes and how much it can read', async () => {
      expect(await model.info(never)).toMatchObject({
        name: expect.stringContaining('smollm2'),
        device: expect.stringMatching(/^(CPU|CUDA|Vulkan|endpoint)/),
        contextTokens: 2048,
        sequences: 1,
      });
    });

    it("counts tokens as the model's own tokenizer does", async () => {
      expect(await model.countTokens('PermitRootLogin no\n\n    umask 0027 # größer', never)).toBe(18);
    });

    it('gives each of several callers its own answer, within the schema', async () => {
      const replies = await Promise.all(['France', 'Italy'].map((country) => model.complete(ask(country), never)));
      expect(replies.map(({ text }) => JSON.parse(text).city)).toEqual(['Paris', 'Rome']);
      for (const reply of replies) {
        expect(reply.stop).toBe('done');
        expect(fits(city, reply.text)).toBe(true);
        expect(reply.promptTokens).toBeGreaterThan(20);
        expect(reply.completionTokens).toBeLessThan(20);
      }
    });

    it('gives shell text back byte for byte', async () => {
      const script = `[ ! -f ./x ] && sed -i 's/"\\./ ,/' .\n`;
      const schema = { type: 'object', properties: { script: { const: script } } };
      const reply = await model.complete(ask('Italy', { schema, maxTokens: 100 }), never);
      expect(JSON.parse(reply.text).script).toBe(script);
    });

    it('says when the reply ran out of tokens', async () => {
      const reply = await model.complete(ask('Italy', { ...endless, maxTokens: 3 }), never);
      expect(reply).toMatchObject({ stop: 'length', completionTokens: 3 });
    });

    it('refuses a request that overflows the context', async () => {
      await expect(model.complete(ask('far '.repeat(2040)), never)).rejects.toBeInstanceOf(Refusal);
    });

    it('stops when told to, and serves the next caller', async () => {
      const stopped = model.complete(ask('Italy', { ...endless, maxTokens: 1500 }), AbortSignal.timeout(500));
      await expect(stopped).rejects.toMatchObject({ name: 'TimeoutError' });
      expect((await model.complete(ask('Italy'), never)).text).toContain('Rome');
    });

    it('reports a crash as an outage, and works again afterwards', async () => {
      const lost = model.complete(ask('Italy', { ...endless, maxTokens: 1500 }), never).catch((error) => error);
      await model.countTokens('The request is under way once this one is answered.', never);
      await backEnd.crash();
      expect(await lost).toBeInstanceOf(Outage);
      await backEnd.recover();
      expect((await model.complete(ask('Norway'), never)).text).toContain('Oslo');
    });
  });
