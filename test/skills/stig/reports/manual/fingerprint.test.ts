import { expect, it } from 'vitest';
import { digestOfText, whyWoken } from '../../../../../appliance/journal/answer.js';
import { fingerprintsOf } from '../../../../../skills/stig/reports/manual/fingerprint.js';

/** `«a|b»` is `a` at one scan and `b` at the next. */
function holds(output: string): boolean {
  const [first, second] = ['$1', '$2'].map((side) => fingerprintsOf([output.replace(/«([^|]*)\|([^»]*)»/g, side)]));
  return first.fingerprint === second.fingerprint;
}
const RULES = 'pkts bytes target prot opt in out source destination\n';
const SOCKETS = 'Netid State Recv-Q Send-Q Local Address:Port Peer Address:Port Process\n';

it.each([
  'Chain INPUT (policy DROP «12|13» packets, «720|78K» bytes)',
  `${RULES}«   9    720|1200 91000» ACCEPT tcp -- * * 0.0.0.0/0 0.0.0.0/0 tcp dpt:22 limit: avg 3/min burst 10`,
  `${RULES}«9 720|12 910» ACCEPT all * * ::/0 ::/0`,
  ':INPUT DROP [«12:720|13:780»]',
  'tcp dport 22 limit rate 3/minute counter packets «1|2» bytes «60|120» accept',
  '/dev/vda1 20G «5.1G 14G 27|7.2G 12G 38»% /',
  'Filesystem Size Used Avail Use% Mounted on\n/dev/vda1 20G «980M 19G 5|1.1G 18G 6»% /var/log/audit',
  '«1.8G|1.9G»\t/var/log/audit',
  'total used free shared buff/cache available\nMem: 1963 «200 900 1 863 1600|210 880 2 873 1590»',
  'total «12|96»\n-rw------- 1 root root «1234 Jan  2 09:39|99999 Jul  2  2026» /var/log/audit/audit.log',
  '600 /var/log/audit/audit.log«|\n600 /var/log/audit/audit.log.1»',
  'root «612|7001» 1 0 «09:39|Jan02» ? 00:00:«00|07» /sbin/auditd',
  'USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND\nroot «61 0.0 0.1 110 30 ? S 09:39 0:00|70 1.5 0.2 120 31 ? R Jan02 0:07» nginx',
  `${SOCKETS}tcp LISTEN «0|3» 128 0.0.0.0:22 0.0.0.0:* users:(("sshd",pid=«5|77»,fd=«3|4»))`,
  'tcp 0 0 0.0.0.0:22 0.0.0.0:* LISTEN «612|99»/sshd',
  'enabled 1\npid «612|700»\nbacklog_limit 8192\nlost «0|4»\nbacklog «0|2»',
  '«2|3» processes are in enforce mode.\n/usr/sbin/chronyd («61|70»)«|\n/usr/sbin/chronyd (71)»',
  'Active: active (running) since «Sat 2027-01-02 09:39:26 UTC; 59min|Sun 2027-01-03 10:00:00 UTC; 1 day 2h» ago\n└─«5|6» /sbin/auditd\n«|Jan 03 10:00:01 web01 auditd[6]: Started»',
  'Local time: «Sat 2027-01-02 09:39:26|Sun 2027-01-03 01:00:00» UTC',
  'Last login: «Sat Jan  2 09:39:26 +0000 2027|Sun Jan 10 19:00:00 +0000 2027»',
  '[ «0.000000|12.5»] NX (Execute Disable) protection: active',
  '^«*|+» time.example.mil 2 6 377 «34 +12us[ +15us] +/- 10ms|61 -3us[ -4us] +/- 11ms»',
  'RX packets «10|20»  bytes «1000|2000»\nvalid_lft «86000|85000»sec',
  'MainPID=«5|6»\nMemoryCurrent=«100|200»',
  'Size: «10|999»\tBlocks: «8|16» IO Block: 4096\nModify: 2027-01-«02|03» 09:54:16.058 +0000',
  'MemFree: «100|200» kB',
  'Active connections: «3|9»',
  ' «09:39:26 up 3 min,  1 user|10:00:00 up 2 days,  2 users»,  load average: «0.00|1.20», 0.1, 0.1',
])('holds through %j', (output) => expect(holds(output)).toBe(true));

it.each([
  'Chain INPUT (policy «DROP|ACCEPT» 12 packets, 720 bytes)',
  `${RULES}9 720 ACCEPT tcp -- * * 0.0.0.0/0 0.0.0.0/0 tcp dpt:«22|23»`,
  `${RULES}9 720 ACCEPT tcp -- * * 10.0.0.0/«24|8» 0.0.0.0/0`,
  `${RULES}0 0 ACCEPT all -- * * 0.0.0.0/0 0.0.0.0/0«|\n0 0 ACCEPT all -- * * 0.0.0.0/0 0.0.0.0/0»`,
  'limit rate 3/minute burst «5|500» packets',
  '«22|23»/tcp ALLOW Anywhere',
  `${SOCKETS}tcp LISTEN 0 128 0.0.0.0:«22|2222» 0.0.0.0:*`,
  '/dev/vda1 «20G|10G» 5.1G 4G 27% /',
  '/dev/vda1 20G 5.1G 14G 27% «/|/var/log»',
  '«640|644» /var/log/syslog',
  '/var/log/syslog «640|644»',
  '-rw-«-|r»----- 1 root root 1234 Jan  2 09:39 audit.log',
  '-rw------- 1 root «root|adm» 1234 Jan  2 09:39 audit.log',
  '-rw------- 1 root root 1234 2027-01-02 09:39 «a|b».rules',
  'root 612 1 0 09:39 ? 00:00:00 /usr/sbin/sshd -p «22|23»',
  'max_log_file = «8|80»',
  'space_left = «25|5»%',
  'SystemMaxUse=«1G|10M»',
  'tmpfs on /tmp type tmpfs (rw,size=«100|200»M)',
  'kernel.core_uses_pid = «1|0»',
  'vm.dirty_bytes = «0|4096»',
  'backlog_limit «8192|64»',
  'sessions: «10|99»',
  'Maximum number of sessions: «10|99»',
  'TMOUT=«900|9000»',
  'OnCalendar=*-*-* «02|14»:00:00',
  'Account expires : «Mar 12|Dec 31», 2027',
  'Not After : Jan  2 09:39:00 «2028|2038» GMT',
  '«35|2» profiles are in enforce mode.',
  'vda 252:0 0 20G 0 disk\n└─vda1 252:1 0 20G 0 «crypt|part» /',
  'ii  openssh-server 1:8.9p«1|2»',
  'server 10.0.0.«1|2» iburst maxpoll 16',
])('lapses at %j', (output) => expect(holds(output)).toBe(false));

it('holds an answer with the digest that earlier releases stored, until the evidence changes', () => {
  const answer = { expires: '2999-01-01', text: digestOfText('Look'), evidence: 'a1254ccec215' };
  const why = (output) => whyWoken(answer, { text: 'Look', ...fingerprintsOf([output]) }, 0);
  expect([why('/dev/vda1  20G 5.1G 14G 27% /'), why('/dev/vda1  10G 5.1G 14G 27% /')]).toEqual([
    undefined,
    'was for other evidence',
  ]);
});
