/** A lab guest from the user's own cloud image: what it lacks at its first boot, and its content. */
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal, note } from '../../../appliance/sdk.js';
import { script } from '../host/ssh/scripts.js';
import type { Command, Guest } from '../host/ssh/types.js';
import { contentAdvice, systemOf } from '../host/platform/systems.js';
import { archiveOf } from '../host/ssh/archive.js';
import { SYSTEM_FOLDER } from '../setup/pick-content.js';
import { readBenchmark, requireFit } from '../setup/platform.js';
import { identify } from '../host/platform/identify.js';
import { NEVER, recipe } from './host.js';
import { ensureContent } from './image.js';

/** Where the content goes that the guest turns out to need. */
export const FOUND_CONTENT = 'scap/image-ds.xml';

export function requireFile(flag: string, path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return resolve(path);
  throw new Refusal(`${flag}: there is no file ${path}.`, 'Check the path.');
}

export async function movingIn(guest: Guest): Promise<Omit<Command, 'seconds'>> {
  const about = await identify(guest, NEVER);
  const scanner = systemOf(about('release'))?.scanner ?? 'openscap-scanner';
  const shared = readdirSync(recipe('images/shared')).map(
    (name) => [name, readFileSync(recipe(`images/shared/${name}`))] as const,
  );
  return {
    script: script(import.meta.url, 'move-into-image.sh'),
    args: about('packager') === 'dnf' ? [scanner, 'scap-security-guide'] : [scanner],
    input: await archiveOf(Object.fromEntries(shared)),
  };
}

/** The system's own data stream, or else the lab's for its family, provided that the stream's own check agrees. */
export async function findContent(guest: Guest, folder: string): Promise<void> {
  const file = join(folder, FOUND_CONTENT);
  if (existsSync(file)) return;
  const about = await identify(guest, NEVER);
  const name = systemOf(about('release'))?.stream ?? '';
  const own = await guest.run(
    { script: 'cat -- "$1"', args: [join(SYSTEM_FOLDER, name)], seconds: 600, maxBytes: 2 ** 28 },
    NEVER,
  );
  const pinned = async (): Promise<Buffer> => {
    const table = await ensureContent(
      folder,
      about('packager') === 'dnf' ? 'ssg-rhel9-ds.xml' : 'ssg-ubuntu2204-ds.xml',
    );
    return readFileSync(join(folder, table.file));
  };
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.partial`, own.code === 0 ? own.stdout : await pinned());
  try {
    await requireFit(await readBenchmark(`${file}.partial`), guest, about, NEVER);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(
      `The guest is up, but the lab has no content for ${about('system')}. ${error.reason}`,
      `${contentAdvice(about('release'))}Put the data stream at ${file}.`,
    );
  }
  renameSync(`${file}.partial`, file);
  note(`Its content is in ${file}.`);
}
