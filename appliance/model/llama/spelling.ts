/**
 * Turns tokens into exactly the text that the grammar saw. For many byte-level vocabularies llama.cpp tidies what it
 * decodes as if it were prose, so `sed -i 's/a/b/' .` would lose two of its spaces.
 */
import type { LlamaModel, Token } from 'node-llama-cpp';

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const isVisible = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
/** Such a vocabulary writes a visible byte as its Latin-1 letter, and the others as the letters from U+0100 on. */
const HIDDEN = BYTES.filter((byte) => !isVisible(byte));

export function spell(model: LlamaModel, tokens: Token[]): string {
  const vocabulary = model.fileInfo.metadata.tokenizer.ggml;
  if (vocabulary.model !== 'gpt2') return model.detokenize(tokens, true);
  const letters = tokens.map((token) => vocabulary.tokens[token]).join('');
  const codes = Array.from(letters, (letter) => letter.charCodeAt(0));
  return Buffer.from(codes.map((code) => HIDDEN[code - 256] ?? code)).toString();
}
