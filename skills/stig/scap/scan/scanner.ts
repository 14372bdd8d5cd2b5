import { gunzipSync } from 'node:zlib';
import { Refusal } from '../../../../appliance/sdk.js';
import { redactResults } from '../../secrets/results.js';
import { readResults } from '../content/results.js';
import type { Content, Results } from '../content/types.js';
import { archiveOf } from '../../host/ssh/archive.js';
import { clip, script } from '../../host/ssh/scripts.js';
import type { Guest } from '../../host/ssh/types.js';

const SCAN = script(import.meta.url, 'scan.sh');

type Scanned = Pick<Content, 'xml' | 'tailoring' | 'profile' | 'slice'>;

export type Scan = { results: Results; arf: Buffer } | { failure: string };

/** The content as its publisher wrote it, and the arguments that make oscap grade by its profile. */
export function published({ xml, tailoring, profile }: Scanned): { files: Record<string, Buffer>; args: string[] } {
  return {
    files: { 'content.xml': xml, ...(tailoring && { 'tailoring.xml': tailoring }) },
    args: [
      ...(profile.id ? ['--profile', profile.id] : []),
      ...(tailoring ? ['--tailoring-file', 'tailoring.xml'] : []),
    ],
  };
}

/** Runs OpenSCAP on the guest, on content pushed for that one scan. */
export class Scanner {
  constructor(
    private readonly guest: Pick<Guest, 'run'>,
    private readonly content: Scanned,
    private readonly seconds: number,
  ) {}

  full(signal: AbortSignal): Promise<Scan> {
    const { files, args } = published(this.content);
    return this.run(files, args, signal);
  }

  slice(ruleIds: string[], signal: AbortSignal): Promise<Scan> {
    return this.run({ 'content.xml': this.content.slice(ruleIds) }, [], signal);
  }

  private async run(files: Record<string, Buffer>, args: string[], signal: AbortSignal): Promise<Scan> {
    const input = await archiveOf(files);
    const outcome = await this.guest.run(
      { script: SCAN, args, input, seconds: this.seconds, maxBytes: 2 ** 28 },
      signal,
    );
    if (outcome.stopped === 'time') return { failure: `oscap did not finish within scan_seconds (${this.seconds})` };
    if (outcome.code !== 0 || outcome.truncated) {
      return {
        failure: `oscap ended with ${outcome.code} and no result. ${clip(outcome.stderr.toString(), 1000)}`.trim(),
      };
    }
    try {
      // Findings, briefs and plans quote these results in pieces, in which a secret could no longer be told.
      const arf = Buffer.from(redactResults(gunzipSync(outcome.stdout, { maxOutputLength: 2 ** 29 }).toString()));
      return { results: readResults(arf, "The scanner's result"), arf };
    } catch (error) {
      if (error instanceof Refusal) return { failure: error.reason };
      if (error instanceof Error && 'code' in error)
        return { failure: `The scanner's result is damaged: ${error.message}` };
      throw error;
    }
  }
}
