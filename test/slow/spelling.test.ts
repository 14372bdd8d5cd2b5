/** Every vocabulary that llama.cpp ships is spelt exactly, or refused. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { getLlama } from 'node-llama-cpp';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { spell, spellingOf } from '../../appliance/model/llama/spelling.js';
import { shellText } from '../appliance/model/shell-text.js';
import { llamaTools } from '../real/model/setup.js';

const folder = join((await llamaTools()).llamaSource, 'models');
const names = readdirSync(folder).flatMap((file) => /^ggml-vocab-(.*)\.gguf$/.exec(file)?.[1] ?? []);
/** They are for embeddings, and fold case or white space. */
const LOSSY = ['bert-bge', 'nomic-bert-moe'];
const llama = await getLlama({ gpu: false, build: 'never', logLevel: 'disabled' });
afterAll(() => llama.dispose());

async function vocabulary(name) {
  const model = await llama.loadModel({ modelPath: join(folder, `ggml-vocab-${name}.gguf`), vocabOnly: true });
  onTestFinished(() => model.dispose());
  return model;
}

it.each(names.filter((name) => !LOSSY.includes(name)))('%s gives any shell text back byte for byte', async (name) => {
  const model = await vocabulary(name);
  const spelling = spellingOf(model);
  fc.assert(
    fc.property(shellText, (text) => {
      expect(spell(spelling, model.tokenize(text, false, 'trimLeadingSpace'))).toBe(text);
    }),
    { seed: 26, numRuns: 300 },
  );
});

it.each(LOSSY)('%s is refused', async (name) => {
  const model = await vocabulary(name);
  expect(() => spellingOf(model)).toThrow('cannot be spelt exactly');
});

it('refuses a vocabulary that is not written as its kind usually is', async () => {
  const model = await vocabulary('gemma-4');
  model.fileInfo.metadata.tokenizer.ggml.model = 'gpt2';
  expect(() => spellingOf(model)).toThrow('spells some of its tokens otherwise');
});
