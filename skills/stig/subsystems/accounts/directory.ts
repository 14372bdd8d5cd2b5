/** The people who have accounts here, whether in local files or in a directory. */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts, linesIn } from '../evidence.js';
import { type Account, accountsOf, isShell, keysIn } from './people.js';

const DIRECTORY = script(import.meta.url, 'directory.sh');

export async function everyAccount(view: View): Promise<Account[]> {
  const { files } = view;
  const sources = linesIn(files, /^\/etc\/nsswitch\.conf$/).find(({ line }) => line.startsWith('passwd:'));
  if (!sources || /^passwd:(?:\s+(?:files|systemd|compat|altfiles))*$/.test(sources.line)) return accountsOf(files);
  const takesPasswords = linesIn(files, /^\/etc\/pam\.d\//).some(({ line }) =>
    /^-?auth\b.*pam_(?:sss|ldap|krb5|winbind|radius\w*|tacplus)\.so/.test(line),
  );
  const listed = linesOf((await askParts(view, DIRECTORY))('accounts')).map((row): Account => {
    const [name = '', uid = '', home = '', shell = '', gids = '', names = ''] = row.split(':');
    const keys = keysIn(files, home);
    return {
      ...{ name, uid, home, shell, keys, ageing: '::', inDirectory: true, hasPassword: takesPasswords },
      groups: names.split(',').flatMap((group, at) => (group ? { name: group, gid: gids.split(',')[at] ?? '' } : [])),
      canLogIn: isShell(shell) && (takesPasswords || keys.length > 0),
    };
  });
  return [...accountsOf(files), ...listed];
}
