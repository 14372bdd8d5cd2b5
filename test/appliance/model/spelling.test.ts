import { expect, it } from 'vitest';
import { spell } from '../../../appliance/model/llama/spelling.js';

const modelWith = (model, tokens) => ({
  fileInfo: { metadata: { tokenizer: { ggml: { model, tokens } } } },
  detokenize: () => 'as llama.cpp spells it',
});

it('keeps every space of a byte-level reply, and joins a letter that is split over tokens', () => {
  const tokens = ['sed', "Ġ'", 's', 'Ġ.', 'Ġ!', 'Ċ', 'Ã', '©', 'âĤ', '¬'];
  expect(spell(modelWith('gpt2', tokens), [...tokens.keys()])).toBe("sed 's . !\né€");
});

it('leaves other vocabularies to llama.cpp', () => {
  expect(spell(modelWith('llama', ['▁a']), [0])).toBe('as llama.cpp spells it');
});
