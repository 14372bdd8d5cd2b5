/** Cures are scripts here, since a line's jump may have changed by the time that they run. */
import { script } from '../../host/ssh/scripts.js';
import type { Step } from '../steps.js';
import { type Files, linesIn, scriptStep } from '../evidence.js';
import { isByAuthselect } from './authselect.js';
import { parsePam } from './stack.js';

const SET_ARGUMENT = script(import.meta.url, 'set-argument.sh');
export const SPARE_CRON = scriptStep(script(import.meta.url, 'spare-cron.sh'));

/** Replaces a module's arguments whose names fit `old`, or drops them. */
export function withArgument(files: Files, type: string, module: string, old: string, replacement = ''): Step[] {
  const fits = new RegExp(`^(?:${old})(?:=|$)`);
  const paths = linesIn(files, /^\/etc\/pam\.d\/[\w-]+$/).flatMap(({ path, line }) => {
    const entry = parsePam(line);
    return entry?.type === type && entry.module === module && entry.args.some((arg) => fits.test(arg)) ? path : [];
  });
  return paths.length > 0 ? [scriptStep(SET_ARGUMENT, type, module, old, replacement, ...new Set(paths))] : [];
}

export function withoutNullok(files: Files): Step[] {
  const elsewhere = withArgument(files, 'auth', 'pam_unix.so', 'nullok\\w*');
  if (!isByAuthselect(files.text('/etc/pam.d/system-auth'))) return elsewhere;
  return [scriptStep('authselect enable-feature without-nullok'), ...elsewhere];
}
