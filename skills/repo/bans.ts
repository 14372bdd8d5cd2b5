/** Ways to make a finding go away without fixing it. They hold for the operator's patches as for the model's. */
import { diffArrays } from 'diff';
import { posix } from 'node:path';
import { redact } from '../../appliance/sdk.js';
import type { RepoConfig } from './config.js';
import { type Edit, isInside } from './edits.js';

const SILENCERS = new RegExp(
  [
    String.raw`\b(?:eslint|jshint|tslint|stylelint|markdownlint|oxlint)(?:-(?:disable|env)|\s+["\w@/-]+\s*:)`,
    String.raw`/\*\s*(?:globals?|exported)\s`,
    String.raw`@ts-(?:ignore|nocheck|expect-error)|\bas any\b|\b(?:biome|prettier|deno-lint)-ignore`,
    String.raw`\b(?:noqa|nolint\w*|nosec|nosonar|nosemgrep)\b|@SuppressWarnings|#!?\[(?:allow|expect|ignore)`,
    String.raw`\b(?:type|pyright|pylint|mypy|ruff|rubocop|codespell|cspell|spell-?checker)\s*:\s*(?:ignore|disable|words)`,
    String.raw`shellcheck\s+disable|#\s*pragma\s|\.(?:skip|only|todo|xfail)\b|\bx(?:it|describe)\(`,
  ].join('|'),
  'gi',
);
const COMMENT_OPENERS = /\/\/|\/\*|<!--|(?:^|\s)(?:#|--\s)|"""|'''/gm;
const CHECKER_SETTINGS =
  /(?:^|\/)(?:\.[^/]|(?:[^/]+\.config\.\w+|[jt]sconfig[^/]*\.json|(?:package|cspell|biome)\.json|(?:pyproject|ruff|Cargo|_?typos)\.toml|setup\.cfg|(?:tox|mypy|pytest)\.ini|conftest\.py|Makefile)$)/;
const TESTS = /(?:^|\/)(?:tests?|spec|__tests__)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+$/;

export interface Objection {
  refused: 'invalid' | 'banned';
  reason: string;
}

/** Why this file may not be edited for a finding in `findingFile`, if it may not. */
export function protection(config: RepoConfig, file: string, findingFile: string | undefined): string | undefined {
  const path = posix.normalize(file);
  const within = (other: string): boolean => `${path}/`.startsWith(posix.join(other, '/'));
  const commandWords = [config.check, ...config.health].flat().flatMap((part) => part.split(/[\s=;&|<>'"]+/));
  if (!isInside(file)) return `${file} is outside the repository.`;
  if (config.protect.some(within)) return `${file} is listed in repo.protect.`;
  if (CHECKER_SETTINGS.test(path)) return `${file} may steer the check.`;
  if (path === findingFile) return undefined;
  if (commandWords.some((word) => posix.normalize(word) === path)) return `${file} is part of the check.`;
  if (TESTS.test(path)) return `${file} is a test, and the finding is not in it.`;
  return undefined;
}

function adds(pattern: RegExp, before: string, after: string): boolean {
  return (after.match(pattern)?.length ?? 0) > (before.match(pattern)?.length ?? 0);
}

/** Words and values may be exchanged or added. Dropping them, or rewriting most of them, is no repair. */
function deletes(before: string, after: string): boolean {
  const words = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const [old, fresh] = [words(before), words(after)];
  const lost = diffArrays(old, fresh).reduce((sum, part) => sum + (part.removed ? part.count : 0), 0);
  return after.trim() === '' || fresh.length < old.length || lost > Math.max(2, old.length * 0.4);
}

export function objectionToText(before: string, after: string): Objection | undefined {
  if (before === after) return { refused: 'invalid', reason: 'The new text is the same as the old.' };
  if (adds(SILENCERS, before, after)) return { refused: 'banned', reason: 'It silences the check. Fix the cause.' };
  if (adds(COMMENT_OPENERS, before, after)) {
    return { refused: 'invalid', reason: 'It adds a comment or comments code out. Change only what is wrong.' };
  }
  if (deletes(before, after)) {
    return { refused: 'invalid', reason: 'It drops text. Keep every word, and change only what is wrong.' };
  }
  if (redact(before + after) !== before + after) return { refused: 'banned', reason: 'It touches a secret.' };
  return undefined;
}

export function objection(config: RepoConfig, edits: Edit[], findingFile: string | undefined): Objection | undefined {
  for (const edit of edits) {
    const reason = protection(config, edit.file, findingFile);
    const found = reason ? { refused: 'banned' as const, reason } : objectionToText(edit.find, edit.replace);
    if (found) return found;
  }
  return undefined;
}
