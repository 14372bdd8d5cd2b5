/** Which files a test reads, and which of them a plan should write to. */
import { posix } from 'node:path';
import { isSecretFile } from '../../../../appliance/sdk.js';
import type { ObjectView, TestView } from './types.js';
import { OPEN } from './sketch.js';
import { entity, examples, finds } from './entities.js';

const CONFIGURATION = /^\/(etc|boot|var\/spool\/cron|(usr\/(local\/)?)?lib|run)\//;
export const ACCOUNTS = /^\/etc\/(passwd|group)$/;

/** The objects through which a test reads lines of text, directly or by way of a variable. */
export function textObjects(test: TestView): ObjectView[] {
  const isText = (type: string): boolean => type.startsWith('textfilecontent');
  if (isText(test.type)) return test.objects;
  return test.type === 'variable' ? test.sources.filter(({ type }) => isText(type)) : [];
}

export function isEditable(path: string): boolean {
  return CONFIGURATION.test(path) && !isSecretFile(path) && !ACCOUNTS.test(path);
}

function namesOf(object: ObjectView): string[] {
  const filename = entity(object, 'filename');
  const pattern = filename?.operation === 'pattern match' ? filename.values[0] : undefined;
  return examples(filename).map((name) => (/^(\.|$)/.test(name) && finds(pattern, `any${name}`) ? `*${name}` : name));
}

/** As shell wildcards. */
export function placesOf(object: ObjectView): string[] {
  const inFolders = examples(entity(object, 'path')).flatMap((folder) =>
    namesOf(object).map((name) => `${folder}/${name}`),
  );
  return [...examples(entity(object, 'filepath')), ...inFolders]
    .map((place) => posix.normalize(place.replaceAll(OPEN, '*').replaceAll(' ', '*').replace(/\/$/, '/*')))
    .filter(isEditable);
}

export function isAt(path: string, place: string): boolean {
  const literal = place.split('*').map((part) => part.replace(/[^\w/]/g, '\\$&'));
  return new RegExp(`^${literal.join('[^/]*')}$`).test(path);
}

/** A name for a new file in a drop-in folder. */
export function newFileAt(place: string): string {
  return place.replace(/\*+/g, '50-stig');
}
