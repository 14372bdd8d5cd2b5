/** sed and awk can write files and run commands. These say whether a program of theirs only prints. */
import { ANY } from './text.js';

const ADDRESS = /^(?:\d+(?:~\d+)?|\$|[+~]\d+)/;

/** What follows text that ends at the next `mark`, or nothing where it has no end. */
function after(text: string, mark: string, isPattern: boolean): string | undefined {
  for (let at = 0; at < text.length; at++) {
    const set = isPattern && text[at] === '[' && /^\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]/.exec(text.slice(at))?.[0];
    if (set) at += set.length - 1;
    else if (text[at] === '\\') at++;
    else if (text[at] === mark) return text.slice(at + 1);
  }
  return undefined;
}

function afterCommand(text: string): string | undefined {
  const [first = '', mark = ''] = text;
  if (first === '/') return after(text.slice(1), '/', true)?.replace(/^[IM]+/, '');
  if (first === '\\') return after(text.slice(2), mark, true)?.replace(/^[IM]+/, '');
  if (first === 's' || first === 'y') {
    const rest = after(after(text.slice(2), mark, first === 's') ?? '', mark, false);
    return rest?.replace(/^[gpiImM\d]+/, '');
  }
  if (/[aicrR#]/.test(first)) return text.replace(/^(?:\\[^]?|[^\\\n])*/, '');
  if (/[:btT]/.test(first)) return text.replace(/^[^;\n]*/, '');
  if (ADDRESS.test(text)) return text.replace(ADDRESS, '');
  return /[\s;,!{}=dDgGhHlnNpPqQxzF]/.test(first) ? text.slice(1) : undefined;
}

/** Unknown text passes within a pattern, a replacement or a line to add, and not in the place of a command. */
export function sedOnlyPrints(script: string): boolean {
  let rest: string | undefined = script;
  while (rest) rest = afterCommand(rest);
  return rest === '';
}

export function awkOnlyPrints(program: string): boolean {
  const code = program.replace(/"(?:\\.|[^"\\\n])*"/g, '""');
  return !code.includes(ANY) && !/\bsystem\b/.test(program) && !/\bprintf?\b[^;}]*[>|]|\|&?\s*getline|@\w/.test(code);
}
