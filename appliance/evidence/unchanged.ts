/** Tells from a report itself that nobody has changed it, where there is no receipt: another account or release wrote it. */
import { readFileSync, statSync } from 'node:fs';
import { verifyBundle } from './verify.js';

const MADE = /Report made\D{0,40}(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC by stigwright /;

/** The page says when it was made, and the file system that it came to be then and has not been written since. */
function isAsMade(file: string): boolean {
  const [, day, time] = MADE.exec(readFileSync(file, 'utf8')) ?? [];
  const { mtimeMs, birthtimeMs } = statSync(file);
  const late = mtimeMs - Date.parse(`${day}T${time}Z`);
  return late >= 0 && late < 5000 && Math.abs(mtimeMs - birthtimeMs) < 50;
}

export async function isUnchangedReport(file: string, format: 'html' | 'bundle'): Promise<boolean> {
  try {
    return format === 'bundle' ? (await verifyBundle(file)).intact : isAsMade(file);
  } catch {
    return false;
  }
}
