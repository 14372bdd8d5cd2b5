/** What each running service works with. It is found from processes and packages, so no application need be known. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askSections } from '../evidence.js';

const RUNNING = script(import.meta.url, 'running.sh');
const PASSING = /^\/(?:proc|sys|dev|run|tmp|var\/(?:run|tmp)|memfd:)|\(deleted\)$/;

export interface Service {
  unit: string;
  uids: string[];
  programs: string[];
  /** The files that it has open, and of those, the ones that it only adds to. */
  open: string[];
  logs: string[];
  /** Files and folders. */
  configuration: string[];
  /** The paths that its configuration and its command line name. */
  names: string[];
  /** The lines of its configuration that set a port. */
  portSettings: string[];
}

export const isPassing = (path: string): boolean => PASSING.test(path);

export const liesIn = (path: string, place: string): boolean => path === place || path.startsWith(`${place}/`);

export const configures = (path: string, { configuration }: Service): boolean =>
  configuration.some((place) => liesIn(path, place));

export async function servicesOf(view: Pick<View, 'ask'>): Promise<Service[]> {
  return [...(await askSections(view, RUNNING))].flatMap(([title, text]): Service[] => {
    const rows = linesOf(text);
    const all = (kind: string): string[] => [
      ...new Set(rows.flatMap((row) => (row.startsWith(`${kind} `) ? row.slice(kind.length + 1) : []))),
    ];
    const paths = (kind: string): string[] => all(kind).filter((path) => !isPassing(path));
    if (!title.startsWith('service ')) return [];
    return [
      {
        unit: title.slice('service '.length),
        uids: all('user'),
        programs: paths('program'),
        open: [...paths('open'), ...paths('writes')],
        logs: [...paths('writes'), ...paths('open')].filter((path) => /\/logs?\/|[._-](?:log|err|out)$/.test(path)),
        configuration: all('configuration'),
        names: paths('names'),
        portSettings: all('port'),
      },
    ];
  });
}
