/**
 * Turns tokens into exactly the bytes that the grammar saw. llama.cpp's own decoding tidies text as if it were prose,
 * so that `rm -rf /tmp/x ./y` would lose the space before its dot.
 */
import type { LlamaModel, Token } from 'node-llama-cpp';
import { Refusal } from '../../errors.js';
import { SHELL_TEXT } from '../shell-text.js';

export type Spelling = (token: Token) => Buffer;

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const isVisible = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
const HIDDEN = BYTES.filter((byte) => !isVisible(byte));

/** A visible byte is written as its Latin-1 letter, and the others as the letters from U+0100 on. */
const BYTE_OF = new Map([
  ...BYTES.filter(isVisible).map((byte) => [String.fromCharCode(byte), byte] as const),
  ...HIDDEN.map((byte, at) => [String.fromCharCode(256 + at), byte] as const),
]);

/** Command R has emoji as they are among such tokens. */
function byteLevel(piece: string): Buffer {
  const bytes = Array.from(piece, (letter) => BYTE_OF.get(letter));
  return bytes.every((byte) => byte !== undefined) ? Buffer.from(bytes) : Buffer.from(piece);
}

const spacesMarked = (piece: string): Buffer => Buffer.from(piece.replaceAll('\u2581', ' '));

/** How each kind of vocabulary writes an ordinary token, by the kind's name in the GGUF file. */
const KINDS = new Map([
  ['gpt2', byteLevel],
  ['llama', spacesMarked],
  ['gemma4', spacesMarked],
]);

export const spell = (spelling: Spelling, tokens: Token[]): string => Buffer.concat(tokens.map(spelling)).toString();

/** llama.cpp only ever drops spaces, so it vouches for every other byte of every token. Shell text proves the spaces. */
function flawOf(model: LlamaModel, spelling: Spelling, size: number): string | undefined {
  const agree = (tokens: Token[]): boolean =>
    spell(spelling, tokens).replaceAll(' ', '') === model.detokenize(tokens, true).replaceAll(' ', '');
  // llama.cpp has only a placeholder for a token that is not written in bytes.
  const vouched = (token: Token): boolean => agree([token]) || model.detokenize([token], true).includes('[UNK_BYTE_');
  const all = Array.from({ length: size }, (_, token) => token as Token);
  if (!agree(all) && !all.every(vouched)) return 'llama.cpp spells some of its tokens otherwise';
  const back = spell(spelling, model.tokenize(SHELL_TEXT, false, 'trimLeadingSpace'));
  return back === SHELL_TEXT ? undefined : `shell text comes back as ${JSON.stringify(back)}`;
}

/** Refuses a vocabulary that it cannot prove to spell exactly. */
export function spellingOf(model: LlamaModel): Spelling {
  const { model: kind, tokens: pieces } = model.fileInfo.metadata.tokenizer.ggml;
  const refusal = (why: string): Refusal =>
    new Refusal(
      `The vocabulary of ${model.filename} cannot be spelt exactly, so its commands could arrive altered: ${why}.`,
      'Use another model, or serve this one at an endpoint.',
    );
  const ordinary = KINDS.get(kind);
  if (!ordinary) throw refusal(`it is of the kind "${kind}"`);
  const spelling: Spelling = (token) => {
    const piece = pieces[token] ?? '';
    const { control, unknown, userDefined, normal, byte } = model.getTokenAttributes(token);
    if (control || unknown || userDefined) return Buffer.from(piece);
    if (normal) return ordinary(piece);
    // A byte is written <0x0A>, and an unused token stands for nothing.
    return Buffer.from(byte ? piece.slice(3, 5) : '', 'hex');
  };
  const flaw = flawOf(model, spelling, pieces.length);
  if (flaw) throw refusal(flaw);
  return spelling;
}
