/** A change is taken back on a server where others work at the same time. */
import { afterAll, beforeAll, expect, it } from 'vitest';
import { loadRecord } from '../../skills/stig/undo/record.js';
import { StigRevert } from '../../skills/stig/undo/revert.js';
import { Lab } from '../vm/lab.js';
import { PACKAGE, signal, wayBack } from './way-back.js';

let lab: Lab;
let server: ReturnType<typeof wayBack>;

const unit = (name: string, service: string) =>
  `printf '[Service]\\n${service}\\n[Install]\\nWantedBy=multi-user.target\\n' >/etc/systemd/system/${name}.service`;
const active = async (name: string) => (await server.sh(`systemctl is-active ${name} || true`)).trim();

async function takeBack(applied) {
  const result = await server.revert.takeBack(applied, signal);
  expect(result, result.applied?.output).toMatchObject({ applied: { status: 'ok' } });
}

beforeAll(async () => {
  lab = await Lab.up('container');
  server = wayBack(lab);
  await server.sh(`
    ${['theirs', 'stopped', 'ours', 'needed'].map((name) => unit(name, 'ExecStart=/bin/sleep infinity')).join('\n')}
    ${unit('needs', 'ExecStart=/bin/sleep infinity\\n[Unit]\\nRequires=needed.service')}
    ${unit('payroll', 'Type=oneshot\\nExecStart=/bin/sh -c "echo paid >>/srv/paid; until rm /run/finish; do sleep 0.1; done"')}
    systemctl daemon-reload && systemctl enable -q --now stopped needs`);
});
afterAll(async () => {
  server?.guest.disconnect();
  await lab?.close();
});

it.each([
  ['edits a file', 'sed -i "s/^UMASK.*/UMASK 077/" /etc/login.defs'],
  ['finds the file as it runs', 'for f in $(grep -l ^UMASK /etc/login.defs); do echo "UMASK 077" >>"$f"; done'],
  ['sets modes everywhere', 'find /etc -name login.defs -exec chmod 600 {} +'],
  ['also starts a service', 'echo >>/etc/login.defs; systemctl enable --now ours'],
  ['also installs a package', 'echo >>/etc/login.defs; apt-get install -y ufw'],
])("undoing a fix that %s leaves an administrator's work, a job and a mount alone", async (_, script) => {
  const ours =
    'stat -c %a /etc/login.defs; cksum /etc/login.defs; systemctl is-enabled ours; ls /etc/ufw/ufw.conf /usr/sbin/ufw 2>&1 || true';
  await server.sh(
    'rm -f /srv/paid; systemctl start stopped; systemctl stop theirs; systemctl start --no-block payroll',
  );
  const before = await server.sh(`set +e; ${ours}`);
  const [applied] = await server.fix({
    script,
    meanwhile: `echo "10.0.0.$RANDOM db" >>/etc/hosts; echo key >/etc/site-$$.key; useradd new$$
      systemctl start theirs; systemctl stop stopped; sysctl -qw net.ipv4.tcp_fin_timeout=$((RANDOM % 50 + 1))
      touch /run/finish; while systemctl -q is-active payroll || [[ -e /run/finish ]]; do sleep 0.1; done; sleep 0.2
      mount -t tmpfs none $(mktemp -d /srv/volume.XXXX)`,
  });
  const theirs =
    'cat /etc/hosts /etc/site-*.key /etc/passwd /srv/paid /proc/sys/net/ipv4/tcp_fin_timeout; findmnt -rno TARGET | grep volume';
  const meanwhile = await server.sh(theirs);
  expect(applied.output).toMatch(/never taken back.*file:\/etc\/hosts/);
  await takeBack(applied);
  expect(await server.sh(`set +e; ${ours}`)).toBe(before);
  expect(await server.sh(theirs)).toBe(meanwhile);
  const states = [];
  for (const name of ['theirs', 'stopped', 'ours', 'payroll']) states.push(await active(name));
  expect(states).toEqual(['active', 'inactive', 'inactive', 'inactive']);
});

it('a program that is not known is charged with the configuration, but not with a service that it does not name', async () => {
  await server.sh('systemctl stop theirs');
  const before = await server.sh('cat /etc/issue');
  const script = `perl -e 'open F, ">>/etc/" . "issue"; print F "hello"'`;
  const [applied] = await server.fix({ script, meanwhile: 'systemctl start theirs' });
  await takeBack(applied);
  expect([await server.sh('cat /etc/issue'), await active('theirs')]).toEqual([before, 'active']);
});

it('starts again what a fix stopped by way of another unit, and by another name', async () => {
  const [applied] = await server.fix({ script: 'systemctl stop needed; systemctl disable ssh' });
  expect(await active('needs')).toBe('inactive');
  await takeBack(applied);
  expect(await active('needs')).toBe('active');
  await server.sh('test -L /etc/systemd/system/sshd.service; systemctl -q is-enabled ssh');
});

it('replaces a file in one step, so that a reader never meets half of it, and keeps its ACL', async () => {
  await lab.install('acl');
  const file = '/etc/pam.d/common-auth';
  const [applied] = await server.fix({ script: `echo "# more" >>${file}` });
  const during = await server.sh(`setfacl -m u:nobody:r ${file}; ln ${file} /root/reader; cat ${file}`);
  await takeBack(applied);
  expect(await server.sh('cat /root/reader')).toBe(during);
  expect(await server.sh(`cat ${file}`)).toBe(during.replace('# more\n', ''));
  expect(await server.sh(`getfacl -p ${file}; ls -A /etc/pam.d | grep -c draft || true`)).toMatch(
    /user:nobody:r[^]*\n0\n$/,
  );
});

it('undoes an installation that was cut off, from a later process', async () => {
  await server.sh(`${PACKAGE}\npackage hangs 'echo made >/etc/hangs.state; sleep 600'`);
  const [applied] = await server.fix({ script: 'apt-get install -y /root/hangs.deb', seconds: 20 });
  expect(applied.status).toBe('stopped');
  expect(await server.sh("dpkg-query -W -f '${db:Status-Status}' hangs")).toBe('half-configured');
  const later = wayBack(lab, { blobs: server.blobs });
  await later.revert.takeBack({ ...applied, status: 'ok' }, signal).finally(() => later.guest.disconnect());
  expect(
    await server.sh(
      'dpkg --audit; dpkg -l | grep hangs; find /etc /usr/bin -name "hangs*"; true'.replace(/^/, 'set +e; '),
    ),
  ).toBe('');
  await server.sh('apt-get check -qq');
});

it("does not take what a package's removal edits for somebody's later edit", async () => {
  await server.sh(`${PACKAGE}\npackage tidy 'useradd tidy' 'userdel tidy || true'`);
  const applied = await server.fix({ script: 'dpkg -i /root/tidy.deb' }, { script: 'useradd ours' });
  const log = { since: () => applied.map(({ undo }) => loadRecord(server.blobs, undo)), returnTo() {} };
  expect(await new StigRevert({ ...server, log }).unwind('mark', signal)).toEqual([]);
  await server.sh('! id ours && test ! -e /usr/bin/tidy && pwck -qr');
});

it('does not enable a service by installing its package again', async () => {
  await server.sh('apt-get install -qy chrony >/dev/null; systemctl disable -q --now chrony');
  const [applied] = await server.fix({ script: 'dpkg --purge chrony' });
  await takeBack(applied);
  expect(await server.sh('ls /usr/sbin/chronyd; systemctl is-enabled chrony || true')).toBe(
    '/usr/sbin/chronyd\ndisabled\n',
  );
});

it('takes its own firewall rule back, and leaves one that a program has added since', async () => {
  await server.sh('apt-get install -qy iptables >/dev/null; iptables -A INPUT -p tcp --dport 1001 -j DROP');
  const [applied] = await server.fix({ script: 'iptables -A INPUT -p tcp --dport 1002 -j DROP' });
  await server.sh('iptables -A INPUT -p tcp --dport 1003 -j DROP');
  await takeBack(applied);
  expect((await server.sh('iptables -S')).match(/100\d/g)).toEqual(['1001', '1003']);
});
