/** What a skill may export as `reporter`, to add its own formats and words to reports. */
import type { Blobs, Item, Severity } from '../skill.js';
import type { Answer } from '../journal/answer.js';
import type { RunRecord } from './record.js';

export interface Words {
  /** What an item is called, in the singular. */
  item: string;
  severities: Record<Severity, string>;
}

export const PLAIN_WORDS: Words = {
  item: 'item',
  severities: { high: 'High', medium: 'Medium', low: 'Low', unknown: 'Unrated' },
};

export interface Exporting {
  record: RunRecord;
  blobs: Blobs;
  /** The skill's own table of the config, not yet checked. */
  config: unknown;
  configFile: string;
  banner?: string;
  /** The days within which a finding of high, medium and low severity is to be fixed. */
  dueDays: number[];
  /** The values of the options that the skill added to `report`. */
  options: Record<string, unknown>;
}

export interface Written {
  data: Buffer;
  warnings: string[];
}

export interface Exporter {
  /** The files that it reads. No report is written over one, and a bundle records their digests. */
  inputs: string[];
  /** An item's facts, with whatever the inputs add to them. */
  factsOf(item: Item): Item['facts'];
  /** Why a bundle has to do without this format, if it has to. */
  lacks(format: string): string | undefined;
  write(format: string): Promise<Written>;
  /** The further blobs that an `Applied.undo` refers to. */
  behind(undo: string): string[];
}

/** Answers from another tool's file. The importer supplies the author and expiry that it lacks. */
export interface Imported {
  answers: (Pick<Answer, 'rule' | 'status' | 'comment'> & Partial<Answer>)[];
  /** What was not taken, and why. */
  left: string[];
  /** The rules of which the file only repeats a scan of ours. */
  repeated?: string[];
}

export interface Reporter {
  words: Words;
  /** The ending of a file's name, by format. */
  formats: Record<string, string>;
  /** For `answers import`. Nothing where the file is of no kind that it knows. The target goes by the `hostNames`. */
  readAnswers?(file: string, hostNames: string[]): Promise<Imported | undefined>;
  /** It does not reach the target. */
  open(exporting: Exporting): Promise<Exporter>;
}
