/** Tells from its header alone whether a file is a whole GGUF file. */
import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** Bytes a weight, by ggml type. A type that is not listed is checked up to where its tensor starts. */
// prettier-ignore
const WEIGHT_BYTES: Record<number, number> = {
  0: 4, 1: 2, 2: 18/32, 3: 20/32, 6: 22/32, 7: 24/32, 8: 34/32, 9: 40/32,
  10: 84/256, 11: 110/256, 12: 144/256, 13: 176/256, 14: 210/256, 15: 292/256, 16: 66/256, 17: 74/256,
  18: 98/256, 19: 50/256, 20: 18/32, 21: 110/256, 22: 82/256, 23: 136/256, 24: 1, 25: 2,
  26: 4, 27: 8, 28: 8, 29: 56/256, 30: 2, 34: 54/256, 35: 66/256, 39: 17/32,
  40: 36/64, 41: 18/128, 42: 18/64,
};

/**
 * The length that the header promises; undefined if it makes no sense. node-llama-cpp has a reader too, but that one
 * believes every count and length, so a damaged header fills the memory.
 */
async function promisedLength(path: string): Promise<number | undefined> {
  const { gguf } = await import('@huggingface/gguf');
  // It would fetch a URL, and an absolute path is never one. Past the end of a file it reads zeros.
  const header = await gguf(resolve(path), { allowLocalFile: true }).catch(() => undefined);
  if (!header) return undefined;
  return header.tensorInfos.reduce((length, { shape, dtype, offset }) => {
    const bytes = shape.reduce((product, side) => product * Number(side), WEIGHT_BYTES[dtype] ?? 0);
    return Math.max(length, Number(header.tensorDataOffset + offset) + bytes);
  }, header.tensorInfoByteRange[1]);
}

function whatElse(start: string): string {
  if (start === '') return 'is empty';
  if (start.startsWith('version https://git-lfs')) return 'is a Git LFS pointer, not the weights';
  if (/^\s*<(!doctype|html)/i.test(start)) return 'is a web page, not the weights';
  return start.slice(8).startsWith('{"') ? 'is in safetensors format, not GGUF' : 'is not a GGUF file';
}

/** What is wrong with the file, in words that follow its name; undefined if nothing is. */
export async function ggufFlaw(path: string): Promise<string | undefined> {
  const start = await buffer(createReadStream(path, { end: 63 }));
  if (start.toString('latin1', 0, 4) !== 'GGUF') return whatElse(start.toString('latin1'));
  if (start.length < 8) return 'is cut off in its header';
  const version = start.readUInt32LE(4);
  if (version < 2 || version > 3) return `is GGUF version ${version}, which llama.cpp does not read`;
  const [promised, { size }] = [await promisedLength(path), statSync(path)];
  if (promised === undefined) return 'has a damaged header';
  return promised > size ? `is cut off: it has ${size} bytes, and needs at least ${promised}` : undefined;
}
