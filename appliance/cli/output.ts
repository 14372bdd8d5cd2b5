/** Everything that the command line prints goes through here, so that foreign text cannot steer the terminal. */
import { printable } from '../support/text.js';

export const EXIT = { done: 0, error: 1, findingsOpen: 2 } as const;

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** For progress and errors, which stay out of the way of a pipe. */
export function note(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function report<Value>(options: { json?: boolean }, value: Value, words: (value: Value) => string): void {
  if (options.json) printJson(value);
  else print(words(value));
}

export function columns(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** The first `most` entries, and where to find the rest. */
export function capped(entries: string[], most: number, where: string): string[] {
  return entries.length > most
    ? [...entries.slice(0, most), `  and ${entries.length - most} more: see ${where}`]
    : entries;
}

export function indent(text: string, margin = '  '): string {
  return margin + text.trimEnd().replaceAll('\n', `\n${margin}`);
}

/** A reader that goes away, such as `head` or a closed terminal, must not end a run. */
export function ignoreClosedOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE' && error.code !== 'EIO') process.exitCode = EXIT.error;
    });
  }
}
