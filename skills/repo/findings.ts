/** Reads findings out of a check command's output. */
import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type Item, sha256 } from '../../appliance/sdk.js';

/** `file:3:7: message` as most tools print it, and `file(3,7): message` as tsc does. */
const LOCATED = /^(?<file>[^:]+?)(?::(?<line>\d+)(?::\d+)?(?::| -)?|\((?<line2>\d+),\d+\):)\s+(?<message>\S.*)$/;
/** ESLint's default format: the file on a line of its own, then its findings. */
const UNDER_HEADING = /^\s+(?<line>\d+):\d+\s+(?<message>\S.*)$/;
const RULE_NAME = /\[([\w@/.-]+)\]$|\b([A-Z]{1,3}\d{3,4})\b|\s{2}([\w@/-]+)$/;

/** The id of the one item that stands for a check which fails without naming a file. */
export const WHOLE_CHECK = 'check';

/** Every place in one file where the check says the same thing. Line numbers are no part of its identity. */
export interface Finding {
  id: string;
  file?: string;
  message: string;
  family: string;
  /** 0 where the check names no line. */
  lines: number[];
}

export function parseFindings(
  output: string,
  root: string,
  tracked: Set<string>,
  pattern?: RegExp,
): Map<string, Finding> {
  const findings = new Map<string, Finding>();
  const inRepository = (path: string): string | undefined => {
    const file = relative(root, resolve(root, path.trim()));
    return tracked.has(file) ? file : undefined;
  };
  let heading: string | undefined;
  for (const whole of stripVTControlCharacters(output).split(/\r\n|\r|\n/)) {
    const text = whole.slice(0, 2000).trimEnd();
    const groups = (pattern ? pattern.exec(text) : (UNDER_HEADING.exec(text) ?? LOCATED.exec(text)))?.groups;
    if (!groups?.message) {
      if (/^\S/.test(text)) heading = inRepository(text);
      continue;
    }
    const file = groups.file === undefined ? heading : inRepository(groups.file);
    if (!file) continue;
    const message = groups.message.replace(/\s+/g, ' ');
    const id = `${file}@${sha256(message.replace(/\b\d+\b/g, '#')).slice(0, 8)}`;
    const family = RULE_NAME.exec(groups.message)?.slice(1).find(Boolean) ?? 'finding';
    const finding = findings.get(id) ?? { id, file, message, family, lines: [] };
    finding.lines.push(Number(groups.line ?? groups.line2) || 0);
    findings.set(id, finding);
  }
  return findings;
}

export function itemOf({ id, file, message, family }: Omit<Finding, 'lines'>): Item {
  return {
    id,
    name: id,
    aliases: file ? [file] : [],
    title: message,
    severity: /^(?:fatal )?error\b/i.test(message)
      ? 'high'
      : /^(?:note|info|style)\b/i.test(message)
        ? 'low'
        : 'medium',
    family,
    revision: sha256(id),
    stage: 0,
    requires: [],
    conflicts: [],
    claims: file ? [file] : [],
    facts: file ? { File: [file] } : {},
  };
}
