import { describe, expect, it } from 'vitest';
import { appraiseRecord, appraiseWords } from '../../../../skills/stig/undo/appraise.js';
import { changeOf } from '../../../../skills/stig/subsystems/steps.js';
import { SPARE_CRON } from '../../../../skills/stig/subsystems/pam/cures.js';

const scripted = (script) => ({ text: script, body: { kind: 'script', script } });
const why = (script) => appraiseWords(scripted(script)).irreversible;

describe('a script waits', () => {
  it.each([
    'find /srv -name "*.log" -exec rm {} \\;',
    'find / -xdev -name .shosts -execdir /bin/rm -f {} +',
    'find /home -type f -print0 | xargs -0 rm',
    'find /var/lib/app | while read -r f; do unlink "$f"; done',
    'rm -rf "$dir"',
    'rm -rf "/etc/app/$name"',
    'rm -rf $(cat /etc/list)',
    'dir=/etc/app; dir=/srv/app; rm -rf "$dir"',
    'dir=/etc/app; read -r dir </etc/where; rm -rf "$dir"',
    'dir=/etc/app; if [ -d /srv ]; then dir=/srv/app; fi; rm -rf "$dir"',
    'if [ -d /etc/app ]; then dir=/etc/app; fi; rm -rf "$dir"/*',
    'dir=/srv; (dir=/etc/app); rm -rf "$dir"',
    'dir=/srv; echo | dir=/etc/app; rm -rf "$dir"',
    'dir=/etc/app; for i in 1 2; do rm -rf "$dir"; dir=/srv; done',
    'dir=/etc/a/b/c/d/e/f/g; while true; do rm -rf "$dir"; dir=$dir/..; done',
    'for i in 1; do dir=/srv; [ -d /x ] && break; dir=/etc/a; done; rm -rf "$dir"',
    'dir=/etc/app; move() { dir=/srv; }; move; rm -rf "$dir"',
    'wipe() { rm -rf "$1"; }; wipe /etc/app; wipe /srv/app',
    'pick() { dir=/srv; [ -d /x ] || return; dir=/etc/a; }; pick; rm -rf "$dir"',
    'dir=/etc/app; trap \'rm -rf "$dir"\' EXIT; dir=/srv',
    'dir=/etc/app; printf -v dir %s /srv; rm -rf "$dir"',
    'files=(/etc/a); files+=(/srv/b); rm "${files[@]}"',
    'files="/etc/a /srv/b"; rm $files',
    'dir=/etc/app; rm -rf "${dir%etc*}"srv',
    'rm -rf "$(find /etc/app -name x)/"',
    'cd /etc/app; rm -rf *',
    'cd /srv/app && rm -rf data',
    'rm -rf /etc/../srv',
    'rm -rf /etc/app\\\n/../../srv',
    'rm -rf /{etc/app,srv}',
    'rm -rf ~/data',
    'rm -rf /etc',
    'rm -rf /boot/efi',
    'dir=/etc/a & rm -rf "$dir"/',
    'echo /etc/a | xargs rm </srv/list',
    'rm -rf /tmp/*',
    'rm -rf /run/postgresql',
    'rm 2>/dev/null /srv/a',
    'sudo -u root env A=1 nice \\rm /srv/a',
    'x=rm; $x /srv/a',
    'echo $(>/srv/a)',
    'chroot /srv rm /etc/a',
    '/usr/local/bin/rm /etc/a',
    'if ! { rm /srv/a; }; then :; fi',
    'echo "$(rm /srv/a)"',
    '[ -n "${x:-$(rm /srv/a)}" ]',
    'cat <<EOF >/etc/a\n$(rm /srv/a)\nEOF',
    'cat <<EOF >/etc/a\n`rm /srv/a`\nEOF',
    'cat <<EOF >/srv/a\nx\nEOF',
    'cat <<EOF | tee /srv/a\nx\nEOF',
    'cat <<EOF && rm /srv/a\nx\nEOF',
    'true # a comment \\\nrm /srv/a',
    ': >/var/log/app.log',
    'echo x >"$file"',
    'truncate -s 0 /srv/a',
    'dd if=/dev/zero of=/dev/sda',
    'mv /srv/a /etc/a',
    'cp /etc/a /opt/app/conf',
    'sed -i s/a/b/ /srv/a',
    'sed -n "w /srv/a" /etc/a',
    'sed "s/a/rm x/e" /etc/a',
    'sort -o /srv/a /etc/a',
    'awk \'{ print > "/srv/a" }\' /etc/a',
    'awk \'BEGIN { system("rm /srv/a") }\'',
    'chown -R app /srv/app',
    'chmod 600 "$file"',
    'userdel -fr alice',
    'apt-get -y purge postgresql',
    'dnf -y update',
    'eval "$step"',
    'bash -c "$step"',
    'python3 -c "import shutil"',
    '#!/usr/bin/perl\nls',
    'xargs rm </etc/list',
    'source /etc/app/hooks',
    '/opt/app/bin/ls',
    'rsync -a --delete /etc/a/ /srv/',
    'if true; then',
    'f() { f; }; f',
  ])('%j', (script) => expect(why(script)).toBeDefined());

  it('with the file that it would delete', () => {
    expect(why('frobnicate; d=/srv/app; rm "$d/a.db"')).toBe('it deletes /srv/app/a.db, of which no copy is kept');
  });
});

describe('a script need not wait', () => {
  it.each([
    'dir=/etc/app.d; rm -rf "$dir"',
    'dir=/srv; dir=/etc/app.d; rm -rf "${dir}/old"',
    'for f in /etc/a /etc/b.d/*.conf; do sed -i "s/^$key.*/$key $value/" "$f"; done',
    'put() { local f=$1; shift; echo "$@" >>"$f"; }; put /etc/a x; put /etc/b y',
    'wipe() { rm -rf /srv; }; echo "rm -rf /srv" >/etc/motd # rm -rf /srv',
    "cat <<'EOF' >/etc/cron.daily/x\nrm -rf `cat /srv/list`\nEOF",
    'find /etc/sudoers.d -type f -exec sed -i /NOPASSWD/d {} +',
    'find /etc -type f -name "*.bak" -print0 | xargs -0 rm -f',
    'grep -rl nullok /etc/pam.d | while read -r f; do sed -i s/nullok// "$f"; done',
    'find /usr/bin /var/log -perm /022 -exec chmod go-w {} \\;',
    'tmp=$(mktemp); trap \'rm -f "$tmp"\' EXIT; sort /etc/a >"$tmp" && mv "$tmp" /etc/a',
    'cd /etc/app || exit 1; rm old.conf',
    'cd /etc/app && rm old.conf',
    'case $(uname -m) in x86_64) f=/etc/a ;; *) f=/etc/b ;; esac; : >"$f"',
    'rm -f /etc/cron.{deny,allow} /home/alice/.ssh/rc 2>&1 >/dev/null',
    "awk -F: '$3 > 999 { print $1 }' /etc/passwd | xargs -r -n 1 chage -M 60",
    'apt-get update && apt-get install -y aide && systemctl enable --now auditd; sysctl -w a.b=1',
  ])('%j', (script) => expect(why(script)).toBeUndefined());
});

describe('typed steps are judged by their fields', () => {
  it.each([
    [{ step: 'write_file', path: '/etc/cron.daily/a', mode: '0755', content: 'rm -rf /srv/old; dnf upgrade' }, false],
    [{ step: 'write_file', path: '/srv/app/a.ini', mode: '0644', content: '' }, true],
    [{ step: 'permissions', paths: ['/var/log/a', '/home/alice'], mode: '0700' }, false],
    [{ step: 'permissions', paths: ['/srv/app/data/a'], owner: 'root' }, true],
    [{ step: 'package', name: 'dracut', state: 'installed' }, false],
    [{ step: 'shell', script: 'echo "server {{site.time_server}}" >>/etc/chrony.conf' }, false],
    [{ step: 'shell', script: '{{site.offload_command}}' }, true],
    [SPARE_CRON, false],
  ])('%# waits or not', (step, waits) =>
    expect(appraiseWords(changeOf([step])).irreversible !== undefined).toBe(waits),
  );
});

it('remembers that the configuration which a package brought was absent before', () => {
  const files = ['/etc/shop.conf', '/usr/bin/shop'].map((path) => ({ path, after: { type: 'f', digest: 'a' } }));
  const { brought, versions } = appraiseRecord({
    version: 1,
    files,
    others: [{ resource: 'package:shop', after: '1' }],
  });
  expect([Object.keys(brought), versions]).toEqual([['file:/etc/shop.conf'], {}]);
});

describe('a rehearsed change', () => {
  const rehearsed = (script, others = []) =>
    appraiseRecord({ version: 1, files: [], others }, scripted(script)).irreversible;

  it.each(['find /srv -name .shosts -exec rm {} +', 'rm -rf "$dir"', 'rm /usr/bin/rsh', ': >/var/log/a', 'eval "$x"'])(
    'cannot be undone although the clone showed nothing: %j',
    (script) => expect(rehearsed(script)).toBeDefined(),
  );

  it('is judged by its record where that would have shown the harm', () => {
    const script = 'echo x >/usr/lib/udev/a.conf';
    expect([rehearsed(script), rehearsed('chmod 600 "$log"')]).toEqual([undefined, undefined]);
    expect(rehearsed(script, [{ resource: 'package:aide', after: '1' }])).toMatch(/writes/);
  });
});
