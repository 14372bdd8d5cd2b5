import { isAt } from '../../../../skills/stig/scap/oval/places.js';
import { STEP_SCRIPTS } from '../../../../skills/stig/fix/steps/scripts.js';
import { boot } from '../../../../skills/stig/subsystems/boot/index.js';

const SCRIPTS = { ...STEP_SCRIPTS, regenerate: boot.regenerate.script };

/** A guest that is only a table of files. It reads and writes them, and notes every other script without running it. */
export function tableGuest(files = {}, { links = {}, outcomes = {} } = {}) {
  const calls = [];
  const record = (path) => {
    const real = links[path] ?? path;
    return [path, real, real in files ? 'text' : 'absent', files[real] ?? ''].map((field) => `${field}\0`).join('');
  };
  const expand = (place) => (place.includes('*') ? Object.keys(files).filter((path) => isAt(path, place)) : place);
  const run = async ({ script, args, input }) => {
    const name =
      Object.keys(SCRIPTS).find((known) => SCRIPTS[known] === script) ??
      (script.includes('realpath') ? 'read' : 'other');
    if (name === 'write') files[args[0]] = input.toString('latin1');
    else if (name !== 'read') calls.push([name, ...args, ...(input ? [input] : [])]);
    const stdout = Buffer.from(name === 'read' ? args.flatMap(expand).map(record).join('') : '', 'latin1');
    return { code: 0, stdout, stderr: Buffer.alloc(0), truncated: false, ...outcomes[name] };
  };
  return { run, files, calls };
}
