import { type GuestFile, textsIn } from '../host/ssh/files.js';
import type { Rule } from '../scap/content/types.js';
import type { Element } from '../xml/parse.js';
import type { TestView } from '../scap/oval/types.js';
import type { Gap } from '../subsystems/evidence.js';
import type { Site } from '../subsystems/site.js';

/** All that is known of one failing rule when its brief is written. */
export interface Situation {
  rule: Rule;
  results: Element[];
  tests: TestView[];
  /** Where the scanner is satisfied but the setting is not in effect. */
  notInEffect: Gap[];
  /** The files that the check, the rule's text or `notInEffect` name, by path. */
  files: Map<string, GuestFile>;
  /** The site values that this rule needs. */
  site: Site;
}

export function textsOf({ files }: Situation): Map<string, string> {
  return textsIn(files.values());
}
