import { redact } from '../../../appliance/sdk.js';
import { redactResults } from './results.js';

/** The harness's redaction, together with the secrets that only this target's config knows. */
export class Redactor {
  constructor(private readonly known: string[]) {}

  readonly text = (text: string): string => redact(text, this.known);

  xml(results: string): string {
    return redactResults(results, this.known);
  }
}
