/** The text file that holds the answers of all targets. People may edit it, and their comments in it are kept. */
import { readFileSync, statSync } from 'node:fs';
import { type Document, type SchemaOptions, YAMLSeq, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { Refusal, messageOf } from '../errors.js';
import { groupBy } from '../support/group.js';
import { rewrite } from '../support/rewrite.js';
import { decodeText, oneLine } from '../support/text.js';
import { type Answer, answerSchema, scopeOf } from '../journal/answer.js';

const MOST_BYTES = 16 * 2 ** 20;
/** File times move in ticks, so a file that was written this lately can be written again and keep its times. */
const TICK_MS = 50;
const EMPTY = '# Answers to the rules that no scanner settles. docs/answers.md describes the fields.\nversion: 1\n';
/** So that no digest or name is taken for a number. */
const AS_TEXT: SchemaOptions = { schema: 'failsafe', customTags: ['null'] };
/** The fields that hold a person's own words, in our file and in SAF's. */
const PROSE = new Set<unknown>(['comment', 'author', 'explanation', 'updated_by']);
const fileSchema = z.strictObject({
  version: z.literal('1', 'this release reads only version 1'),
  answers: z.preprocess((list) => list || [], z.array(answerSchema)),
});

export interface Yaml {
  document: Document;
  data: unknown;
  /** Each remark after a `#` that may have been meant as a part of the text before it. */
  cuts: string[];
}

export interface AnswersFile {
  answers: Answer[];
  byScope: Map<string, Answer[]>;
  cuts: string[];
}

/** To YAML, "ticket #4411" ends at the `#`. It is made whole, and what looks more like a remark is named. */
function mendCuts(document: Document): string[] {
  const cuts: string[] = [];
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !PROSE.has(key.value) || !isScalar(value) || value.type !== 'PLAIN') return;
      const { source = '', comment } = value;
      if (!comment) return;
      const rest = oneLine(`#${comment.replaceAll('\n', '\n#')}`);
      if (/^(?:\S|\s*\d)/.test(comment)) Object.assign(value, { value: `${source} ${rest}`.trim(), comment: null });
      else cuts.push(`"${oneLine(rest, 60)}" is no part of the ${String(key.value)} "${oneLine(source, 60)}"`);
    },
  });
  return cuts.map((cut) => `${cut}. Put the text in quotes, with that part or without it`);
}

function orRefuse<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Refusal(
      `${file} cannot be read: ${messageOf(error).split('\n')[0]}`,
      'It must be YAML or JSON in UTF-8, which you may read. Look for the marks of an unfinished merge, and put text that has a ":" or a "#" in quotes.',
    );
  }
}

function bytesOf(file: string): Buffer {
  return orRefuse(file, () => {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size && size > MOST_BYTES) throw new Error('it is larger than 16 MiB');
    return size === undefined ? Buffer.alloc(0) : readFileSync(file);
  });
}

/** YAML, and so JSON too. A file that is missing or empty holds no answers. */
export function readYaml(file: string, bytes = bytesOf(file)): Yaml {
  return orRefuse(file, () => {
    const text = decodeText(bytes);
    const document = parseDocument(text.trim() ? text : EMPTY, AS_TEXT);
    if (document.errors[0]) throw document.errors[0];
    const cuts = mendCuts(document);
    return { document, cuts, data: document.toJS() as unknown };
  });
}

/** A complaint about an entry of a list names its place, counted from 1. */
export function parseEntries<T>(schema: z.ZodType<T>, value: unknown, source: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const complaints = error.issues.slice(0, 5).map(({ path, message }) => {
    const place = path.map((part) => (typeof part === 'number' ? `entry ${part + 1}` : String(part)));
    return [...place.filter((part) => part !== 'answers'), message].join(': ');
  });
  throw new Refusal(`${source}: ${complaints.join('; ')}.`, 'Correct that. docs/answers.md describes the fields.');
}

export function answersIn({ data }: Yaml, file: string): Answer[] {
  return parseEntries(fileSchema, data, file).answers;
}

/** The latest reading of each file, which all targets share. */
const readings = new Map<string, { bytes: Buffer; read: AnswersFile | Refusal; stamp?: string }>();

function indexed(answers: Answer[], cuts: string[]): AnswersFile {
  return { answers, cuts, byScope: groupBy(answers, scopeOf) };
}

function parsed(file: string, bytes: Buffer): AnswersFile | Refusal {
  try {
    const yaml = readYaml(file, bytes);
    return indexed(answersIn(yaml, file), yaml.cuts);
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Parses the file once for each change of it, however many targets ask. */
export function answersFile(file: string): AnswersFile {
  const { ino, size, ctimeMs = 0 } = orRefuse(file, () => statSync(file, { throwIfNoEntry: false })) ?? {};
  const stamp = Math.abs(Date.now() - ctimeMs) > TICK_MS ? `${ino} ${size} ${ctimeMs}` : undefined;
  let reading = readings.get(file);
  if (!stamp || reading?.stamp !== stamp) {
    const bytes = bytesOf(file);
    reading = { bytes, stamp, read: reading?.bytes.equals(bytes) ? reading.read : parsed(file, bytes) };
    readings.set(file, reading);
  }
  if (reading.read instanceof Refusal) throw reading.read;
  return reading.read;
}

export function readAnswers(file: string): Answer[] {
  return answersFile(file).answers;
}

export function answersFor(file: string, target: string): Answer[] {
  const { byScope } = answersFile(file);
  return [{}, { target }].flatMap((scope) => byScope.get(scopeOf(scope)) ?? []);
}

/** Drops the answers that are `replaced`, and adds these at the end. */
export function saveAnswers(file: string, added: Answer[], replaced: (old: Answer) => boolean): void {
  const yaml = readYaml(file);
  const { document, cuts } = yaml;
  const old = answersIn(yaml, file);
  const gone = old.map(replaced);
  const found = document.get('answers');
  const list = isSeq(found) ? found : new YAMLSeq();
  list.items = list.items.filter((_, at) => !gone[at]);
  for (const answer of added) list.add(document.createNode(answer));
  list.flow = false;
  if (isMap(document.contents)) document.contents.flow = false;
  document.set('answers', list);
  let bytes: Buffer;
  try {
    bytes = Buffer.from(document.toString({ lineWidth: 0 }));
    if (bytes.length > MOST_BYTES) throw new Error('it would be larger than 16 MiB');
    rewrite(file, bytes);
  } catch (error) {
    throw new Refusal(
      `Cannot write ${file}: ${messageOf(error)}.`,
      'Mend that, and give the answer again. You must be allowed to write to the file and its folder.',
    );
  }
  if (cuts.length === 0)
    readings.set(file, { bytes, read: indexed([...old.filter((_, at) => !gone[at]), ...added], []) });
}
