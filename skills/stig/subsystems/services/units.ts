import { linesOf } from '../../host/ssh/scripts.js';
import { type View, NoAnswer } from '../evidence.js';

/** Where a mask goes, or a unit of the site's own. */
export const LOCAL_UNIT = /^\/etc\/systemd\/system\/([^/]+)$/;

const PROPERTIES = [
  'Id',
  'LoadState',
  'ActiveState',
  'SubState',
  'UnitFileState',
  'NRestarts',
  'User',
  'ExecStart',
  'TriggeredBy',
  'Triggers',
] as const;
export type Unit = Record<(typeof PROPERTIES)[number], string>;

/** What systemd says of these units; without names, of every loaded service, socket and timer. */
export async function unitsOf(view: View, names = ['*.service', '*.socket', '*.timer']): Promise<Unit[]> {
  const answer = await view.ask(`systemctl show --all -p ${PROPERTIES.join(',')} -- "$@"`, ...names);
  const units = answer.split('\n\n').map((block) => {
    const valueOf = (name: string): string =>
      linesOf(block)
        .flatMap((line) => (line.startsWith(`${name}=`) ? line.slice(name.length + 1) : []))
        .join(' ');
    return Object.fromEntries(PROPERTIES.map((name) => [name, valueOf(name)])) as Unit;
  });
  if (units.some(({ Id }) => !Id)) throw new NoAnswer(`systemctl show says: ${answer.slice(0, 300)}`);
  return units;
}

export const isLooping = ({ SubState }: Unit): boolean => SubState.startsWith('auto-restart');

/** Bash. systemd gives up on a unit that starts five times in ten seconds, as a few fixes in a row can make it. */
export const restartIfRunning = (name: string): string =>
  `{ ! systemctl -q is-active ${name}.service || { systemctl reset-failed ${name}.service && systemctl restart ${name}.service; }; }`;
