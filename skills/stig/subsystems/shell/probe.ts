import { script } from '../../host/ssh/scripts.js';
import { type Gap, type Probe, NoAnswer, askParts, evidenceLines } from '../evidence.js';

const VARIABLE = script(import.meta.url, 'variable.sh');
/** GRUB's are judged by the menu that comes of them, and useradd reads its own without a shell. */
const DEFAULTS = /^\/etc\/default\/(?!grub|useradd$)[^/]+$/;

/** A program's defaults are a script, in which another line or an included file may have the last word. */
export const defaultsRead: Probe = async (tests, view, demand) => {
  const settings = evidenceLines(tests, DEFAULTS, view).flatMap(({ path, line }) => {
    const name = /^([A-Za-z_]\w*)=/.exec(line)?.[1];
    return name ? { path, line, name } : [];
  });
  const gaps: Gap[] = [];
  for (const { path, line, name } of settings) {
    const part = await askParts(view, VARIABLE, name, line, path);
    const [alone, whole] = [part('alone').trim(), part('whole').trim()];
    if (!whole.startsWith('=')) throw new NoAnswer(`a shell did not get through ${path}`);
    const text = view.files.text(path)?.replaceAll(line, () => name + whole);
    if (whole !== alone && demand.wouldFail({ files: { [path]: { text } } }))
      gaps.push({ text: `a shell that reads ${path} ends with ${name}${whole}, in spite of "${line}"`, paths: [path] });
  }
  return settings.length > 0 ? { asked: 'a shell that reads the file', gaps } : undefined;
};
