/** A part of a text, as `slice` takes it. */
export type Span = [start: number, end: number];

/** What a sticky pattern matches at this place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
