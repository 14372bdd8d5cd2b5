import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isNeverShown, isSecretFile } from '../../../appliance/support/secrets/files.js';
import { redact } from '../../../appliance/support/secrets/redact.js';

const lines = (text: string) => text.trim().split('\n');

/** Each secret stands between « and ». */
const SECRETS = [
  ...lines(String.raw`
//nas/share /mnt cifs username=svc,password=«MadeUp1»,nosuid 0 0
//nas/share /mnt cifs pass=«made,,up»,nosuid 0 0
//nas/share /mnt cifs user=svc%«madeup»,nosuid 0 0
#ldap_default_authtok = «MadeUp2»
ldap_default_authtok = «$MadeUp3»
ldap_default_authtok = «my MadeUp4 phrase»
ldap_default_authtok=«my made up phrase»
/etc/sssd/sssd.conf:ldap_default_authtok = «MadeUp5»
/etc/sssd/sssd.conf-12-ldap_default_authtok = «madeup»
/etc/sssd/sssd.conf has "ldap_default_authtok = «made up»", wanted none
export DB_PASSWORD=«madeup»
export DB_PASSWORD='«made up»' OTHER=1
export DB_PASSWORD='«$MADEUP»'
export DB_PASSWORD="«made \" up»"
DB_PASSWORD=«made\ up» true
DB_PASSWORD_PROD=«MadeUp1»
PGPASSWORD=«made,up» psql
MYSQL_PWD=«madeup» mysql
AWS_SECRET_ACCESS_KEY=«made/up+madeup»
+ SMTP_PASS=«12345678»
Environment=API_TOKEN=«madeup» MODE=1
Environment="DB_PASSWORD=«made up»" "MODE=1"
machine repo.example login svc password «madeup»
machine repo.example password «madeup» login svc
  password «madeup»
password=«"made up»
db.example:5432:shop:svc:«madeup»
*:*:*:postgres:«madeup»
/root/.pgpass:«anything at all»
{"user":"svc","password":"«made up»","port":1}
{\"password\":\"«made up»\"}
{"apiKey": «12345678», "port": 1}
  db_password: «made up»
  - password: '«it''s made up»'
/etc/app.yaml:7:  # client_secret: «madeup»
{user: svc, password: «MadeUp1», port: 1}
$cfg['password'] = '«madeup»';
'password' => '«madeup»',
<password>«made up»</password>
<db:Password encrypted="no"><![CDATA[«made up»]]></db:Password>
<user name="svc" password="«made up»" roles="a"/>
<property name="db.password" value="«made up»"/>
spring.datasource.password=«madeup»
Server=db;Password=«made up»;Database=shop
; secret = «madeup»
// token = "«madeup»"
bindpw «made up»
#bindpw «madeup»
requirepass «madeup»
AuthLDAPBindPassword "«made up»"
    wpa-psk «madeup»
PrivateKey = «bWFkZXVw=»
node.session.auth.password = «madeup»
app --password=«madeup» --verbose
app --db-password «madeup» --verbose
DB_PASSWORD=«my made up phrase»
STRIPE_KEY=«MadeUp123»
setenv DB_PASSWORD «madeup»
define('DB_PASSWORD', '«made up»');
ldap_default_authtok=«$madeup»
password:«madeup»
$ActionLibdbiPassword «madeup»
curl -H "PRIVATE-TOKEN: «madeup»" https://example.test/
Authorization: «madeupmadeup»
sqlplus svc/«madeup»@db
AuthInfo:smtp.example "U:svc" "P:«madeup»"
java -Djavax.net.ssl.keyStorePassword=«madeup» -jar app.jar
0 2 * * * root mysqldump -u root -p«madeup» shop
mysql -p'«made up»' shop
curl -s -u svc:«madeup» https://example.test/
curl --user 'svc:«made up»' https://example.test/
sshpass -p «madeup» ssh host
ldapsearch -x -D cn=admin -w «madeup» -b dc=test
openssl rsa -passin pass:«madeup» -in a
echo 'svc:«made up»' | chpasswd
echo «madeup» | sudo -S true
CREATE USER svc IDENTIFIED BY '«made up»';
proxy=https://me:«made@up»@proxy.example/
redis://:«madeup»@cache:6379/0
https://example.test/?user=a&access_token=«madeup»&page=2
Authorization: Basic «bWFkZTp1cA==»
curl -H "Authorization: Bearer «madeup»" https://example.test/
rocommunity «madeup» 10.0.0.0/8
com2sec notConfigUser default «madeup»
trap2sink 10.0.0.1 «madeup»
snmpwalk -v2c -c «madeup» host
createUser svc SHA «madeup AES madeup»
1 SHA1 «HEX:0123456789ABCDEF»
svc:«abJnggxhB/yWI»:19000:0:99999:7:::
rootpw «{SSHA}bWFkZXVwbWFkZXVw»`),
  `me:«$6$saltsalt$${'x'.repeat(86)}»:19000`,
  `password_pbkdf2 boot «grub.pbkdf2.sha512.10000.${'A'.repeat(32)}.${'B'.repeat(32)}»`,
  `found «ghp_${'aB3'.repeat(12)}» and «xoxb-1234567890-madeup» and «glpat-${'a'.repeat(20)}»`,
  `# secretlint-disable\n«ghp_${'aB3'.repeat(12)}»`,
  '-----BEGIN OPENSSH PRIVATE KEY-----\n«czNjcjN0»\n«czNjcjN0»\n-----END OPENSSH PRIVATE KEY-----',
  '-----BEGIN RSA PRIVATE KEY-----\n«czNjcjN0»',
  '- name: DB_PASSWORD\n  value: «madeup»',
  'password: |\n«  made up»\nport: 1',
];

const NO_SECRETS = lines(String.raw`
PasswordAuthentication no
PermitRootLogin prohibit-password
PermitEmptyPasswords=yes
#PasswordAuthentication yes
AuthenticationMethods publickey,password publickey,keyboard-interactive
password requisite pam_pwquality.so retry=3 use_authtok authtok_type=
password	[success=1 default=ignore]	pam_unix.so obscure use_authtok try_first_pass sha512 rounds=5000
/etc/pam.d/common-password:password required pam_pwhistory.so use_authtok remember=5
password    substack     password-auth
-password   optional    pam_gnome_keyring.so use_authtok
password login
@include common-password
PASS_MAX_DAYS	99999
%admin ALL=(ALL) NOPASSWD: ALL
svc ALL=(root) PASSWD: /bin/ls, NOPASSWD:/usr/bin/passwd
Defaults !targetpw, !rootpw, passwd_timeout=0
passwd:         files systemd
passwd: password updated successfully
New password: BAD PASSWORD: The password is shorter than 15 characters
Password: su: Authentication failure
/etc/passwd:root:x:0:0:root:/root:/bin/bash
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
daemon:*:19000:0:99999:7:::
-w /etc/security/opasswd -p wa -k usergroup_modification
-a always,exit -F path=/usr/bin/passwd -F perm=x -F auid>=1000 -F key=privileged-passwd
ldap_default_authtok_type = obfuscated_password
password_encryption = scram-sha-256
cache_credentials = True
offline_credentials_expiration = 1
//nas/share /mnt cifs credentials=/etc/cifs.cred,nosuid 0 0
/dev/sda1 / ext4 defaults 0 1
HostKey /etc/ssh/ssh_host_rsa_key
/etc/ssh/ssh_host_rsa_key: mode 0644, wanted 0600
gpgkey=file:///etc/pki/rpm-gpg/RPM-GPG-KEY-redhat-release
var_password_pam_minlen='15'
var_password_hashing_algorithm='SHA512'
PASSWORD="$1" TOKEN=$(cat f) SECRET=$MY_SECRET
GRUB2_PASSWORD={{site.boot_password_hash}}
password_pbkdf2 root {{site.boot_password_hash}}
sed -i 's/^password=.*//' file; grep "password=" file
rocommunity public
mysql -u root -p shop
mkdir -p /var/lib/mysql
https://example.test:8443/a@b
link/ether 52:54:00:ab:cd:ef fe80:1234:abcd:ef01:2345:1:2:3
# The password must be changed, and is password protected`);

const plain = (marked: string) => marked.replace(/[«»]/g, '');
const masked = (marked: string) => marked.replace(/«.*?»/g, '[redacted]');

describe('redaction', () => {
  it.each(SECRETS)('takes the secret, and no more, out of %s', (marked) => {
    expect(redact(plain(marked))).toBe(masked(marked));
    const asWindowsSavesIt = `a = 1\n${marked}\n`.replaceAll('\n', '\r\n');
    expect(redact(plain(asWindowsSavesIt))).toBe(masked(asWindowsSavesIt));
    expect(redact(masked(marked))).toBe(masked(marked));
  });

  it.each(NO_SECRETS)('leaves %s', (line) => {
    expect(redact(line)).toBe(line);
  });

  it('finds a secret whatever it is made of', () => {
    const secret = fc
      .stringMatching(/^[!#-&(-~]{0,6}MadeUp[ !#-&(-~]{0,6}MadeUp$/)
      .filter((one) => !/^(?:\$\(|[`(.[\\])/.test(one));
    const forms = ['ldap_default_authtok = §', "export DB_PASSWORD='§'", '  password: "§"', '{"token": "§"}'];
    const property = fc.property(secret, fc.constantFrom(...forms), (value, form) => {
      expect(redact(form.replace('§', () => value))).not.toContain('MadeUp');
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('takes a known secret out wherever it stands, also in a second pass', () => {
    expect(redact(redact('a red b', ['red']), ['red'])).toBe('a [redacted] b');
  });

  // At a cost that grew with the square, each of these would take hours.
  it.each(['a', ' ', '"', 'password', 'password=$(', 'password="', 'token: a ', 'mysql ', '://a:', '<secret>', 'eyJ'])(
    'gets through a mebibyte of %j',
    (piece) => {
      const text = `password ${piece.repeat(2 ** 20 / piece.length)}\ntoken=MadeUp1`;
      expect(redact(text).endsWith('\ntoken=[redacted]')).toBe(true);
    },
  );
});

describe('files of secrets', () => {
  it.each(['/etc/apt/auth.conf.d/a.conf', '/root/.pgpass', '/etc/ssh/ssh_host_rsa_key', '/etc/ppp/chap-secrets'])(
    'include %s',
    (path) => expect(isNeverShown(path)).toBe(true),
  );

  it.each(['/etc/pam.d/common-password', '/etc/passwd', '/etc/rsyslog.d/auth.conf', '/etc/ssh/ssh_host_rsa_key.pub'])(
    'leave out %s',
    (path) => expect(isSecretFile(path)).toBe(false),
  );

  it('include the shadow file, whose redacted lines may be shown', () => {
    expect([isSecretFile('/etc/shadow'), isNeverShown('/etc/shadow')]).toEqual([true, false]);
  });
});
