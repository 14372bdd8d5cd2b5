/** Who really uses the server, by its own records. A clone has no users, so these are asked of the real one. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import { words } from '../lines.js';

const LOGINS = script(import.meta.url, 'logins.sh');

export interface Login {
  /** As sshd names it, such as "publickey". */
  method: string;
  user: string;
  address: string;
  /** Seconds since the last one, and between the last two. The second is 0 where it is not known. */
  ago: number;
  every: number;
}

export interface Use {
  /** By SSH, other than our own. */
  logins: Login[];
  /** The accounts that somebody has had a terminal in, those whose password somebody has typed, and those that ran sudo with no terminal. */
  attended: Set<string>;
  typedPassword: Set<string>;
  sudoByProgram: Set<string>;
}

export async function useOf({ server, user: own }: View): Promise<Use> {
  const part = await askParts(server, LOGINS);
  const rows = linesOf(part('logins')).map(words);
  const typed = rows.flatMap(([method, user = '']) => (/^(?:password|keyboard)/.test(method ?? '') ? user : []));
  return {
    logins: rows
      .map(([method = '', user = '', address = '', ago, every]) => ({
        method,
        user,
        address,
        ago: Number(ago),
        every: Number(every),
      }))
      .filter(({ user, address }) => user !== own || address !== part('client')),
    attended: new Set(linesOf(part('terminals'))),
    sudoByProgram: new Set(linesOf(part('sudo'))),
    typedPassword: new Set([...typed, ...linesOf(part('passwords'))]),
  };
}
