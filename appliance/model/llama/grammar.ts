/**
 * Turns a schema into a GBNF grammar for JSON on one line. The library's own converter spends tokens on indentation
 * and does not enforce long length limits.
 */
import type { Schema } from '../model.js';

/** A space after a colon or comma joins the next token and so costs nothing, and small models stumble without it. */
const GAP = '" "?';

const BASE_RULES = [
  String.raw`char ::= [^"\\\x00-\x1f\x7f] | "\\" ["\\/nrt]`,
  String.raw`integer ::= "-"? ("0" | [1-9] [0-9]{0,14})`,
  String.raw`tail0 ::= "\""`,
];

function literal(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

function times(rule: string, least: number, most: number | undefined): string {
  return most === 0 ? '' : `${rule}{${least},${most ?? ''}}`;
}

export function toGrammar(schema: Schema): string {
  const names = new Map<string, string>();
  let longestTail = 0;

  function rule(body: string): string {
    const name = names.get(body) ?? `r${names.size}`;
    names.set(body, name);
    return name;
  }

  /** `tailN` is at most N characters and the closing quote. */
  function string(least: number, most: number | undefined): string {
    const start = `"\\"" ${times('char', least, least)}`;
    if (most === undefined) return `${start} char* tail0`;
    longestTail = Math.max(longestTail, most - least);
    return `${start} tail${most - least}`;
  }

  function array(item: string, least: number, most: number | undefined): string {
    if (most === 0) return '"[]"';
    const more = times(rule(`"," ${GAP} ${item}`), Math.max(least - 1, 0), most === undefined ? undefined : most - 1);
    return `"[" (${item} ${more})${least === 0 ? '?' : ''} "]"`;
  }

  function body(part: Schema): string {
    if ('const' in part) return literal(JSON.stringify(part.const));
    if ('enum' in part) return part.enum.map((value) => literal(JSON.stringify(value))).join(' | ');
    if ('oneOf' in part) return part.oneOf.map((choice) => rule(body(choice))).join(' | ');
    switch (part.type) {
      case 'boolean':
        return '"true" | "false"';
      case 'integer':
        return 'integer';
      case 'string':
        return string(part.minLength ?? 0, part.maxLength);
      case 'array':
        return array(rule(body(part.items)), part.minItems ?? 0, part.maxItems);
      case 'object': {
        const members = Object.entries(part.properties).map(
          ([key, value]) => `${literal(`${JSON.stringify(key)}:`)} ${GAP} ${rule(body(value))}`,
        );
        return `"{" ${members.join(` "," ${GAP} `)} "}"`;
      }
    }
  }

  const root = `root ::= ${body(schema)}`;
  const tails = Array.from({ length: longestTail }, (_, n) => `tail${n + 1} ::= "\\"" | char tail${n}`);
  return [root, ...[...names].map(([text, name]) => `${name} ::= ${text}`), ...BASE_RULES, ...tails, ''].join('\n');
}
