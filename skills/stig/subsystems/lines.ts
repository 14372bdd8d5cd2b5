/** The parts of a line of configuration. */

export function words(line: string): string[] {
  return line.trim().split(/\s+/);
}

export function squeeze(line: string): string {
  return words(line).join(' ');
}

export function isComment(line: string): boolean {
  return /^\s*(#(?!include)|;|\/\/|$)/.test(line);
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

export function firstWords(line: string, count: number): string {
  return words(line).slice(0, count).join(' ');
}

export function keyword(line: string): string {
  return (/^\s*([^\s=]+)/.exec(line)?.[1] ?? '').toLowerCase();
}

/** The name that a line such as `export NAME=value` gives a value to. */
export function assigned(line: string): string | undefined {
  return /^\s*(?:(?:export|readonly|set|declare|typeset)\s+(?:-\w+\s+)*)?([^\s=]+)\s*=/.exec(line)?.[1];
}

/** The lines that a unified diff adds, or with "-" takes away. */
export function addedLines(diff = '', sign: '+' | '-' = '+'): string[] {
  return splitLines(diff)
    .slice(2)
    .flatMap((line) => (line.startsWith(sign) ? line.slice(1).trim() : []));
}
