/** sudoers can send a command to an SELinux role. For an account that may not take that role, sudo then runs nothing. */
import { someOf } from '../../../../appliance/sdk.js';
import { everyAccount } from '../accounts/directory.js';
import type { Account } from '../accounts/people.js';
import { type Files, type View, linesIn, subjectOf } from '../evidence.js';
import { type Prerequisite, waitFor } from '../subsystem.js';

const IS_VALID = '[[ ! -e /sys/fs/selinux/context ]] || printf %s "$1" 2>&1 >/sys/fs/selinux/context; echo "valid=$?"';

/** The account's own mapping comes before that of a group, and that before the default. */
function selinuxUser(files: Files, { name, groups }: Account): string {
  const policy = /^SELINUXTYPE=(\S+)/m.exec(files.text('/etc/selinux/config') ?? '')?.[1];
  const rows = linesIn(files, /^\/etc\/selinux\/[^/]+\/seusers$/)
    .filter(({ path }) => path === `/etc/selinux/${policy}/seusers`)
    .map(({ line }) => line.split(':'));
  const row =
    rows.find(([login]) => login === name) ??
    rows.find(([login]) => groups.some((group) => login === `%${group.name}`)) ??
    rows.find(([login]) => login === '__default__');
  return row?.[1] ?? '';
}

/** The account's SELinux user, where the running policy does not give that the role. */
export async function barredFrom(view: View, account: Account, role: string): Promise<string | undefined> {
  const user = selinuxUser(view.files, account);
  const answer = await view.ask(IS_VALID, `${user}:${role}:${role.replace(/_r$/, '_t')}:s0`);
  return answer.endsWith('valid=0') ? undefined : user;
}

export const mapTo = (role: string): string =>
  `Map them to an SELinux user that has ${role}, as in \`semanage login -a -s staff_u NAME\`, and relabel their homes. Or record a waiver.`;

/** The rule's own text says which group its line is for. */
export const mayTakeRole: Prerequisite = async ({ tests, prose, fix }, view) => {
  const role = /sudoers[^]*ROLE=[^]*?\b(\w+_r)\b/.exec(subjectOf(tests))?.[1];
  if (!role) return undefined;
  const groups = [...`${prose}\n${fix}`.matchAll(/%([\w-]+)\s+\S+\s*=/g)].map(([, group]) => group);
  const barred: string[] = [];
  for (const account of await everyAccount(view)) {
    const user = account.groups.some(({ name }) => groups.includes(name)) && (await barredFrom(view, account, role));
    if (user !== false && user !== undefined) barred.push(`${account.name} (${user})`);
  }
  if (barred.length === 0) return undefined;
  return waitFor(
    `role:${role}`,
    `${someOf(barred, 10)} may not take the role ${role}, and would lose sudo.`,
    mapTo(role),
  );
};
