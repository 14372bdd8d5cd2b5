import { distance } from 'fastest-levenshtein';

/** Control characters, and those that reorder text, which could make a screen or a log say something else. */
// eslint-disable-next-line no-control-regex
const CONTROLS = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** Spells control characters out. Line feeds and tabs stay, and so does the meaning of JSON. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function oneLine(text: string, length = Infinity): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** The candidate that was most likely meant, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const [best] = [...candidates]
    .map((candidate) => ({ candidate, distance: distance(bare(word), bare(candidate)) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(2, word.length / 3) ? best.candidate : undefined;
}

/** Reads a file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, and with any line ending. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const bigEndian = first === 0 || (first === 0xfe && second === 0xff);
  const littleEndian = second === 0 || (first === 0xff && second === 0xfe);
  const encoding = bigEndian ? 'utf-16be' : littleEndian ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
}
