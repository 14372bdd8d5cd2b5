/** The operator's own fix is a patch, as `git diff` prints it. */
import { parsePatch } from 'diff';
import { readFileSync } from 'node:fs';
import { Refusal, decodeText, messageOf, redact } from '../../appliance/sdk.js';
import type { Edit } from './edits.js';

export function readPatch(path: string): Edit[] {
  try {
    const edits = parsePatch(decodeText(readFileSync(path))).flatMap(({ oldFileName = '', newFileName, hunks }) => {
      if ([oldFileName, newFileName].includes('/dev/null')) throw new Error('it adds or deletes a file');
      return hunks.map(({ oldStart, lines }): Edit => {
        const side = (marks: string): string =>
          lines
            .filter((line) => marks.includes(line.charAt(0)))
            .map((line) => line.slice(1))
            .join('\n');
        return { file: oldFileName.replace(/^a\//, ''), line: oldStart, find: side(' -'), replace: side(' +') };
      });
    });
    if (edits.length === 0) throw new Error('it holds no hunk');
    if (edits.some(({ find, replace }) => [find, replace].some((text) => redact(text) !== text))) {
      throw new Error('it holds a secret, which the journal would keep');
    }
    return edits;
  } catch (error) {
    throw new Refusal(
      `Cannot use ${path} as a fix: ${messageOf(error)}`,
      'Give a patch to existing files, as `git diff` prints it. The repo skill runs no scripts.',
    );
  }
}
