/** Tells from its header alone whether a file is a whole GGUF file. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Bytes a weight, by ggml type. A type that is not listed is checked up to where its tensor starts. */
// prettier-ignore
const WEIGHT_BYTES: Record<number, number> = {
  0: 4, 1: 2, 2: 18/32, 3: 20/32, 6: 22/32, 7: 24/32, 8: 34/32, 9: 40/32,
  10: 84/256, 11: 110/256, 12: 144/256, 13: 176/256, 14: 210/256, 15: 292/256, 16: 66/256, 17: 74/256,
  18: 98/256, 19: 50/256, 20: 18/32, 21: 110/256, 22: 82/256, 23: 136/256, 24: 1, 25: 2,
  26: 4, 27: 8, 28: 8, 29: 56/256, 30: 2, 34: 54/256, 35: 66/256, 39: 17/32,
  40: 36/64, 41: 18/128, 42: 18/64,
};
/** By GGUF value type; strings and arrays carry their own length. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const UINT32 = 4;
const STRING = 8;
const ARRAY = 9;
const WINDOW = 1 << 20;

class Flaw extends Error {}

class Reader {
  position = 0;
  private window = Buffer.alloc(0);
  private windowStart = 0;

  constructor(
    private readonly descriptor: number,
    private readonly size: number,
  ) {}

  skip(length: number): void {
    this.position += length;
    if (this.position > this.size) throw new Flaw('is cut off or damaged in its header');
  }

  bytes(length: number): Buffer {
    if (length > WINDOW) throw new Flaw('has a damaged header');
    const start = this.position;
    this.skip(length);
    if (this.position > this.windowStart + this.window.length) {
      this.window = Buffer.alloc(WINDOW);
      this.windowStart = start;
      readSync(this.descriptor, this.window, 0, WINDOW, start);
    }
    return this.window.subarray(start - this.windowStart, this.position - this.windowStart);
  }

  uint32(): number {
    return this.bytes(4).readUInt32LE();
  }

  uint64(): number {
    return Number(this.bytes(8).readBigUInt64LE());
  }

  skipValues(type: number, count: number): void {
    const each = VALUE_BYTES[type];
    if (each !== undefined) return this.skip(each * count);
    if (type !== STRING && type !== ARRAY) throw new Flaw('has a damaged header');
    for (let done = 0; done < count; done++) {
      if (type === STRING) this.skip(this.uint64());
      else this.skipValues(this.uint32(), this.uint64());
    }
  }
}

/** The length that the header promises. */
function promisedLength(reader: Reader): number {
  const version = reader.uint32();
  if (version < 2 || version > 3) throw new Flaw(`is GGUF version ${version}, which llama.cpp does not read`);
  const tensors = reader.uint64();
  let alignment = 32;
  for (let left = reader.uint64(); left > 0; left--) {
    const key = reader.bytes(reader.uint64()).toString();
    const type = reader.uint32();
    if (key === 'general.alignment' && type === UINT32) alignment = reader.uint32();
    else reader.skipValues(type, 1);
  }
  let dataLength = 0;
  for (let left = tensors; left > 0; left--) {
    reader.skipValues(STRING, 1);
    let weights = 1;
    for (let dimensions = reader.uint32(); dimensions > 0; dimensions--) weights *= reader.uint64();
    const bytes = weights * (WEIGHT_BYTES[reader.uint32()] ?? 0);
    dataLength = Math.max(dataLength, reader.uint64() + bytes);
  }
  return tensors === 0 ? reader.position : Math.ceil(reader.position / alignment) * alignment + dataLength;
}

function whatElse(start: string): string {
  if (start === '') return 'is empty';
  if (start.startsWith('version https://git-lfs')) return 'is a Git LFS pointer, not the weights';
  if (/^\s*<(!doctype|html)/i.test(start)) return 'is a web page, not the weights';
  return start.slice(8).startsWith('{"') ? 'is in safetensors format, not GGUF' : 'is not a GGUF file';
}

/** What is wrong with the file, in words that follow its name; undefined if nothing is. */
export function ggufFlaw(path: string): string | undefined {
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const reader = new Reader(descriptor, size);
    const start = reader.bytes(Math.min(size, 64)).toString('latin1');
    if (!start.startsWith('GGUF')) return whatElse(start);
    reader.position = 'GGUF'.length;
    const promised = promisedLength(reader);
    return promised > size ? `is cut off: it has ${size} of ${promised} bytes` : undefined;
  } catch (error) {
    if (error instanceof Flaw) return error.message;
    throw error;
  } finally {
    closeSync(descriptor);
  }
}
