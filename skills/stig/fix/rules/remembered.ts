import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';

/** What one run has learnt of the target for the next, as a JSON file in the target's folder. */
export class Remembered<T> {
  constructor(
    private readonly file: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  read(): T | undefined {
    return existsSync(this.file) ? this.schema.parse(JSON.parse(readFileSync(this.file, 'utf8'))) : undefined;
  }

  write(value: T): void {
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(`${this.file}.new`, JSON.stringify(value), { flush: true });
    renameSync(`${this.file}.new`, this.file);
  }
}
