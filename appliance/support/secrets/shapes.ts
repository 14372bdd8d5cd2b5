/**
 * Finds secrets by their own shape, or by their place in a command or a format. Each repetition is bounded or cannot
 * be entered twice, so the cost is linear.
 */
import { isNeverShown } from './files.js';
import type { Span } from './span.js';
import { cannotBeSecret, isVariable, kindOfName } from './words.js';

const { raw } = String;
const WORD = raw`(?:"[^"\r\n]{0,500}"|'[^'\r\n]{0,500}'|[^\s"']{1,500})`;
const SECRET = `(?<secret>${WORD})`;
/** The start of a line, with a diff's sign, grep's file name and a comment's mark. */
const LINE = raw`^[+-]?(?:[^\s:]{1,255}:(?:\d{1,9}:)?)?[ \t#]{0,80}`;
const ARGUMENTS = raw`\b[^\r\n|;]{0,300}?[ \t]`;
const GAP = raw`[ \t]{1,80}`;

/** Programs, and the flag that comes before a password. */
const FLAGS: [string, string][] = [
  [raw`mysql\w{0,10}|mariadb[\w-]{0,10}|7za?`, '-p'],
  [raw`sshpass|(?:docker|podman) login|mongo\w{0,10}|user(?:add|mod)`, '-p ?'],
  [raw`ldap(?:search|add|modify|delete|passwd|whoami)|ipa-client-install`, '-w ?'],
  ['redis-cli', '-a '],
  ['ipmitool|sqlcmd|mosquitto_[ps]ub|(?:un)?zip', '-P ?'],
  ['curl', raw`(?:-[a-zA-Z]{0,6}[uU] ?|--(?:proxy-)?user[ =])[^\s:"']{0,100}:`],
  ['smbclient|rpcclient|net', raw`(?:-U ?|--user[ =])[^\s%"']{1,100}%`],
  ...['c', 'A', 'X'].map((flag): [string, string] => ['snmp(?:bulk)?(?:walk|get|set|trap)', `-${flag} ?`]),
  ['htpasswd', raw`-\w{0,5}b\w{0,5} (?:-\w{1,5} ){0,5}\S{1,255} \S{1,100} `],
];

const READS_PASSWORD = raw`(?:sudo )?(?:passwd --stdin|sudo (?:-\w )?-\w?S|kinit|realm join|adcli|cryptsetup|smbpasswd)\b`;

/** The group `secret` is the secret, or else the whole match is. With a group `name`, that must be a secret's. */
const SHAPES = [
  // Hashes: crypt's, GRUB's, LDAP's and PostgreSQL's, and in a line of the shadow file the old ones that have no mark.
  raw`\$(?:[1567]|g?y|2[abxy]|apr1|md5|sha1|argon2id?|pbkdf2[\w-]{0,10})\$(?:[\w./=$+]|,(?=[tp]=)){16,2000}`,
  raw`grub\.pbkdf2\.\w{1,20}\.\d{1,10}\.[\dA-Fa-f]{16,1024}\.[\dA-Fa-f]+`,
  raw`\{(?:S?SHA\d{0,3}|S?MD5|CRYPT|PBKDF2[\w-]{0,10})\}[\w./+=$]{8,}|SCRAM-SHA-256\$[\w:+/=$]{16,}`,
  raw`${LINE}[\w.$-]{1,64}:!{0,2}(?<secret>[\w./]{13,60}):\d{0,6}:\d{0,6}:\d{0,6}:`,
  // Tokens that secretlint's rules leave.
  raw`(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:gl(?:pat|rt|dt|ptt)-|hv[sb]\.|[sr]k_live_|npm_(?=[A-Za-z\d]{36})|AIza)[\w-]{20,}|A[KS]IA[A-Z\d]{16}\b)`,
  // URLs and headers.
  raw`://[^\s/:"'<>]{0,200}:(?!\d{1,5}[/?,])(?<secret>[^\s"<>/]{1,300}|[^\s"<>@]{1,300})@[\w[$]`,
  raw`https?://(?<secret>[\w-]{20,300})@`,
  raw`\b[Aa]uthorization["']?[ \t]?[:=][ \t]{0,9}["']?(?:(?:[Bb]asic|[Bb]earer|[Tt]oken|Negotiate|NTLM|ApiKey) (?<secret>[^\s"']+))`,
  raw`\bAuthorization: (?<secret>[\w.~+/=-]{8,})(?=["']|[ \t]{0,80}$)`,
  raw`\bBearer (?<secret>[\w.~+/=-]{12,})`,
  raw`\b(?:Set-)?Cookie: (?<secret>[\w-]{1,100}=[^\r\n"']+)`,
  raw`"(?:auth|identitytoken)": ?"(?<secret>[\w+/=]{12,})"`,
  // netrc, pgpass, mount.cifs, GRUB, and the keys of NTP.
  raw`\b(?:machine|login)\s{1,80}\S{1,255}\s{1,80}password${GAP}${SECRET}(?=[ \t]{0,80}(?:$|machine|login|account|port))`,
  raw`${LINE}[\w.*-]{1,255}:(?:\d{4,5}|\*):(?!\d{1,10}:|[\da-f]{0,5}:[\da-f]{0,5}:)[\w*-]{1,64}:[\w.@*-]{1,64}:(?<secret>.+)`,
  raw`[ \t,]user(?:name)?=[^\s,%]{1,100}%(?![\dA-F]{2})(?<secret>[^\s,]+)`,
  raw`${LINE}password${GAP}(?:root|admin|boot\w{0,20}|grub\w{0,20}|--md5)${GAP}${SECRET}[ \t]{0,80}$`,
  raw`${LINE}\d{1,10}${GAP}(?:MD5|SHA\d{1,3}|AES\d{3}(?:CMAC)?)${GAP}${SECRET}[ \t]{0,80}$`,
  // SNMP.
  raw`${LINE}(?:r[ow]community6?|(?:com2sec6?(?: -Cn \S{1,64})?${GAP}\S{1,64}|trap2?sink|informsink|authcommunity)${GAP}\S{1,255})${GAP}${SECRET}`,
  raw`\bcreateUser${ARGUMENTS}(?:MD5|SHA[\d-]{0,4})${GAP}(?<secret>.+)`,
  // Commands.
  ...FLAGS.map(([programs, flag]) => raw`\b(?:${programs})${ARGUMENTS}${flag}(?!-)${SECRET}`),
  raw`\bcurl${ARGUMENTS}(?:-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user)[ =]?(?<quote>["'])[^\s:]{0,100}:(?<secret>.{1,300}?)\k<quote>`,
  raw`-pass(?:in|out|word)? ["']?pass:(?<secret>[^\s"']+)`,
  raw`\b(?:echo|printf) ["']?[\w.$-]{1,64}:(?<secret>[^\r\n|]{1,300}?)["']? ?\| ?(?:sudo )?\S{0,12}chpasswd`,
  raw`\bchpasswd[ \w-]{0,20}<<< ?["']?[\w.$-]{1,64}:(?<secret>[^\r\n"']+)`,
  raw`\becho (?:-\w{1,2} )?${SECRET} ?\| ?${READS_PASSWORD}`,
  raw`\b(?:IDENTIFIED (?:WITH \w{1,40} )?BY|identified by|PASSWORD|(?:with|encrypted) password) (?<secret>'[^'\r\n]{1,300}')`,
  raw`\b(?:sqlplus (?:-\w )?|jdbc:oracle:\w{1,9}:)\w{1,64}/(?<secret>[^\s@]{1,200})`,
  raw`\bAuthInfo:${ARGUMENTS}"P[:=](?<secret>[^"\r\n]+)`,
  raw`\b(?:[Ss]et[Ee]nv|ENV|set -g?x)${GAP}(?<name>\w{1,100})${GAP}${SECRET}`,
  raw`\bdefine\( ?["'](?<name>\w{1,100})["'], ?${SECRET}`,
  // XML's elements, pairs of a name and a value in XML, JSON and YAML, and YAML's blocks.
  raw`<(?<name>[\w.:-]{1,100})(?: [^<>]{0,300})?>\s{0,80}(?:<!\[CDATA\[)?(?<secret>[^<\s][^<\r\n]{0,1000}?)(?:\]\]>)?\s{0,80}</`,
  raw`\b(?:name|key)"?[=:] ?["']?(?<name>[\w.-]{1,100})["']?,?\s{1,80}"?value"?[=:] ?${SECRET}`,
  raw`\b(?:name|key)="(?<name>[\w.-]{1,100})">(?<secret>[^<\r\n]{1,1000})</`,
  raw`^(?<indent> {0,80})(?<name>[\w.-]{1,100}): [|>][+-]?\r?\n(?<secret>(?:\k<indent> .*(?:\r?\n|$)){1,200})`,
].map((source) => new RegExp(source, 'dgm'));

function* matches(text: string): Generator<Span> {
  for (const shape of SHAPES) {
    // `matchAll` would copy the pattern for each text, and most texts are short.
    for (let match = shape.exec(text); match; match = shape.exec(text)) {
      const { name, secret = match[0] } = match.groups ?? {};
      const [start, end] = match.indices?.groups?.secret ?? [match.index, shape.lastIndex];
      const quote = /^(["']).*\1$/.test(secret) ? 1 : 0;
      const value = secret.slice(quote, secret.length - quote);
      if (name !== undefined && kindOfName(name.replace(/.*:/, '')) !== 'secret') continue;
      if (!cannotBeSecret(value) && !isVariable(value)) yield [start + quote, end - quote];
    }
  }
}

/** What lies between a key's two marks. Where it was cut off, as much as looks like a key. */
function* privateKeys(text: string): Generator<Span> {
  const marks = [...text.matchAll(/-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g)];
  for (const [at, { 0: mark, 1: side, index }] of marks.entries()) {
    if (side === 'END') continue;
    const [start, next] = [index + mark.length, marks[at + 1]];
    const body = text.slice(start, next?.index);
    const keyLike = next?.[1] === 'END' ? body : (/^[\w+/=\s:,\\-]*/.exec(body)?.[0] ?? '');
    yield [start, start + keyLike.length];
  }
}

/** What grep found in a file of secrets. A message about such a file has a space after the colon. */
function* linesOfSecretFiles(text: string): Generator<Span> {
  for (const { 0: line, 1: path = '', index } of text.matchAll(/^(\/[^\s:]{1,500}):\S.*/gm)) {
    if (isNeverShown(path)) yield [index + path.length + 1, index + line.length];
  }
}

export function shapedSecrets(text: string): Span[] {
  return [...matches(text), ...privateKeys(text), ...linesOfSecretFiles(text)];
}
