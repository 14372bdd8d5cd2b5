import type { Rule } from '../content/types.js';
import type { Element } from '../content/xml.js';
import type { TestView } from '../oval/types.js';
import type { GuestFile } from './files.js';
import type { Site } from './site.js';

/** All that is known of one failing rule when its brief is written. */
export interface Situation {
  rule: Rule;
  results: Element[];
  tests: TestView[];
  /** Where the scanner is satisfied but the setting is not in effect. */
  notInEffect: string[];
  /** The files that the check, the rule's text or `notInEffect` name, by path. */
  files: Map<string, GuestFile>;
  /** The site values that this rule needs. */
  site: Site;
}

export function textsOf({ files }: Situation): Map<string, string> {
  const texts = [...files.values()].filter((file) => file.kind === 'text');
  return new Map(texts.map((file) => [file.path, file.bytes.toString()]));
}
