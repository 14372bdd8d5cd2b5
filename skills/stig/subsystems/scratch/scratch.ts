/** Trials with scratch accounts. scratch.sh says how they are kept from the real ones. */
import { script } from '../../host/ssh/scripts.js';
import { type View, NoAnswer, askParts } from '../evidence.js';

const SCRATCH = script(import.meta.url, 'scratch.sh');
const APART = 'exec unshare -mn bash -c "$1" scratch "${@:2}"';

/** It opens no account outside a trial, so it is no secret. */
export const PASSWORD = 'Vq7#kTz9!mWx4%Rb6^Gs1-Fe8@Lp3+Dn5&Yc2=Hj';
const HASH =
  '$6$rounds=1000$stigwright$ZEvMij4QuVvJQH0Gzk0jf/OfpvQRTCAPOPJdoth54XRFOAPL7LYFFNZnHLk8DLTyhuFOsPnnBjpEuEr4mogdZ0';
/** Long and mixed enough for any policy. */
export const STRONG = 'Jx5~Bw2_Qh8*Zt4.Mf9:Kr3,Ug7?Ea6/Ns1(Xv0)';

export type Try = [verb: string, subject: string, detail: string];
/** `root` has user id 0, and `empty` has an empty password. */
type Scratch = 'user' | 'root' | 'empty';

export const login = (service: string, password: string, as: Scratch = 'user'): Try => [
  'login',
  `${service}:${as}`,
  password,
];
export const wrongLogin = (service: string, as?: Scratch): Try => login(service, 'not the password', as);
/** Only the phase that asks whether an account may be used, as a job or a login by key runs it. */
export const admit = (service: string, account: string): Try => ['account', service, account];
export const inLoginShell = (service: string, command: string, shell = 'bash'): Try => [
  'shell',
  `${service}:${shell}`,
  command,
];
/** With no profile read, as for a job or a transfer of files. */
export const inSession = (service: string, command: string): Try => ['session', service, command];
/** It then says the start of the new hash. */
export const changePassword = (to: string): Try => ['change', PASSWORD, to];
/** It says the new account's line of /etc/shadow, and the mode of its home. */
export const CREATE_ACCOUNT: Try = ['create', '', ''];
export const UNLOCK: Try = ['unlock', '', ''];

export interface Tried {
  ok: boolean;
  said: string;
}

/** Takes the steps in order, in one set of scratch accounts. */
export async function tryOut(view: View, steps: Try[]): Promise<Tried[]> {
  const part = await askParts(view, APART, SCRATCH, HASH, ...steps.flat());
  return steps.map((_, at) => {
    const [code, ...lines] = part(String(at)).split('\n');
    const said = lines.join('\n');
    if (code === '126' || code === '127') throw new NoAnswer(`a trial could not be run: ${said}`);
    return { ok: code === '0', said };
  });
}
