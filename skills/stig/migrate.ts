/** Moves what earlier releases kept in files beside the journal into the journal, once. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type Json, type Notes, Refusal, messageOf } from '../../appliance/sdk.js';
import type { SiteWrites } from './fix/rules/site-writes.js';
import type { Cures } from './grading/cures.js';
import { MISSING_PACKAGES } from './subsystems/packages/repository.js';
import { Step } from './subsystems/steps.js';
import { MARK, UNDO_LOG, linked } from './undo/undo-log.js';

const versioned = z.object({ version: z.literal(1) });
const changes = z.array(z.object({ undo: z.string(), boot: z.string() }));
const undoLog = versioned.extend({
  present: changes,
  marks: z.record(z.string(), changes),
  pending: z.boolean(),
  armed: z.boolean(),
});

function read<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return existsSync(file) ? schema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
  } catch (error) {
    throw new Refusal(
      `${file} cannot be read: ${error instanceof z.ZodError ? 'no release wrote it so' : messageOf(error)}`,
      'Restore it from a backup, or move it aside. Without undo-log.json, earlier changes can be undone only one by one.',
    );
  }
}

function notesOf({ present, marks, pending, armed }: z.output<typeof undoLog>): Record<string, Json> {
  const values: Record<string, Json> = { pending, armed };
  const lists = [
    ['present', present] as const,
    ...Object.entries(marks).map(([name, list]) => [MARK + name, list] as const),
  ];
  for (const [pointer, list] of lists) {
    const [own, latest] = linked(list);
    Object.assign(values, own, { [pointer]: latest });
  }
  return values;
}

/** A file goes only once the journal has its content, so a migration that is cut off is simply done again. */
export function migrate(
  folder: string,
  { notes, cures, siteWrites }: { notes: Notes; cures: Cures; siteWrites: SiteWrites },
): void {
  function move<T>(name: string, schema: z.ZodType<T>, keep: (stored: T) => void): void {
    const stored = read(join(folder, name), schema);
    if (stored) keep(stored);
    rmSync(join(folder, name), { force: true });
  }
  move('undo-log.json', undoLog, (log) => {
    if (notes.read(UNDO_LOG).size === 0) notes.write(UNDO_LOG, notesOf(log));
  });
  move('cures.json', versioned.extend({ rules: z.record(z.string(), z.array(Step)) }), ({ rules }) => {
    for (const [rule, steps] of Object.entries(rules)) cures.add(rule, steps);
  });
  move('missing-packages.json', versioned.extend({ packages: z.array(z.string()) }), ({ packages }) =>
    notes.write(MISSING_PACKAGES, Object.fromEntries(packages.map((name) => [name, true]))),
  );
  move('site-writes.json', versioned.extend({ written: z.array(z.string()) }), ({ written }) =>
    siteWrites.remember(written),
  );
}
