/**
 * Digests evidence without its readings: the times, counters, amounts in use and process numbers that move by themselves.
 * A number is a reading only by its unit, its label or its column. Any other may be a setting, a port or a mode, and counts.
 */
import { type Question, oneLine, sha256 } from '../../../../appliance/sdk.js';

const any = (flags: string, ...patterns: string[]): RegExp => new RegExp(patterns.join('|'), flags);
const { raw } = String;

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const CLOCK = raw`\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: [AP]M)?(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{3,4}\b)?`;
const DATE = raw`(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}|${MONTH} +\d\d?(?:,? +\d{4})?|\d\d? ${MONTH} \d{4})`;
const MOMENT = raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?${DATE}[ T]+${CLOCK}(?: \d{4}\b)?`;
const SPAN = raw`(?:\d{1,9}(?:\.\d+)? ?(?:years?|months?|weeks?|days?|h(?:ours?)?|min(?:utes?)?|m?s|sec(?:ond)?s?|[ywdm]),? ){1,4}`;
const AMOUNT = raw`[+-]?\d[\d.,]{0,20}(?: ?(?:[kKMGTP]i?B?|B|%)(?!\w))?`;
const COUNTED = 'packets?|pkts|bytes|events|messages|records|requests|connections|sessions|processes|hits';
const GAUGE =
  'packets|pkts|bytes|p?pid|fd|ino|lost|backlog(?:_wait_time_actual)?|dropped|errors|overruns|collisions|used|usage|free|avail(?:able)?|uptime|elapsed|(?:valid|preferred)_lft';

/** Lines that tell of events and processes, and come and go. */
const PASSING = any(
  '',
  raw`^(?:/\S+:)?\[?${MOMENT}\]? +\S`,
  raw`\bmsg=audit\(\d`,
  raw`^(?:Main PID|Tasks|Memory|Mem peak|CPU|Process|Invocation|CGroup):|^I[OP]: \S+ (?:in|read),`,
  raw`^[│| ]*(?:[├└]─|[|\x60]-) *\d+ `,
  raw`^(?:Notice|Warning): .*\bjournal`,
  raw`^total ${AMOUNT}$`,
  // chronyc tracking
  raw`^(?:Reference ID|Stratum|System time|Frequency|Residual freq|Skew|Root d\w+|Update interval) +: `,
);

/** A line that speaks of a bound or an end gives a setting, whatever its unit. */
const BOUND =
  /(?<![a-z])(?:max|min(?!\w*,? (?:\d|ago|left))|limit|burst|threshold|quota|allow|permit|expir|until\b|not (?:after|before)\b)/i;

/** Readings in lines of which there may be one more tomorrow: a worker's, or a log's. */
const ONE_OF_MANY = [
  // ps -ef, ps aux and ps, also under a grep that took their heading.
  raw`^(\S+) +\d+ +\d+ +\d+ +\S+ +\S+ +[\d-]+:\d\d:\d\d(?= )`,
  raw`^(\S+) +\d+ +\d+\.\d +\d+\.\d +\d+ +\d+ +\S+ +\S+ +\S+ +\d+:\d\d(?= )`,
  raw`^\d+ +(?:\?|pts/\d+|tty\w+) +(?:\S+ +)?[\d:-]+:\d\d(?= )`,
  // aa-status
  raw`(?<=^/\S+ )\(\d+\)`,
  // The names that logs get as they are rotated.
  raw`(?<=/log/\S{1,200})(?:@[\da-f-]{16,}|[.-]\d{1,8}(?:\.[gx]z)?(?= |$))`,
];
const REPEATS = any('', ...ONE_OF_MANY);

/** Readings that nothing else looks like. What a pattern's groups hold stays. */
const SHAPES = [
  ...ONE_OF_MANY,
  // ls -l and find -ls: the inode, blocks, links, size and date.
  raw`^(?:\d+ +\d+ +)?([-dlbcps][-rwxsStT]{9}[.+]?) +\d+( +\S+ +\S+) +${AMOUNT} +(?:${MOMENT}|${DATE})`,
  // stat, and /proc/meminfo but for its totals.
  raw`^Size: \d+\s+Blocks: \d+|\bInode: \d+\s+Links: \d+`,
  raw`^([\w()]+:)(?<!Total:|Limit:) +\d+ kB$`,
  // df, whose size stays, and du.
  raw`( ${AMOUNT}) +${AMOUNT} +${AMOUNT} +\d+%(?= +/)`,
  raw`^(?:\d[\d.,]*[KMGTP]\s+|\d+\t)(?=/|total$)`,
  // The counters of a firewall's rule, and the queues of a socket.
  raw`^\d+[KMGT]? +\d+[KMGT]?(?= +(?:\S+ +)?\S+ +-- )`,
  raw`\[\d+:\d+\]`,
  raw`\b(LISTEN|UNCONN|ESTAB) +\d+ +\d+(?= )`,
  // A process's number beside its name.
  raw`(?<=[a-z])\[\d+\](?=:)`,
  raw`(?<= )\d+(?=/(?!tcp|udp|sctp|sec|min|hour|day)[a-z][\w.:-]{2,}(?: \S+)?$)(?<=^(?:tcp|udp|raw|unix).*)`,
  raw`^\[ *\d+\.\d+\]`,
  // A time source's samples.
  raw`^[\^=][-*+?x~]( \S+) .*`,
  raw`\b${SPAN}(?:ago|left)\b`,
  raw`^[\d:]+ +up .*load average.*`,
  // systemctl show
  raw`^(\w*(?:PID|Timestamp\w*|Current|Peak|Available|UsageNSec|InvocationID)=).*(?<=^[A-Z][a-z].*)`,
].map((shape) => new RegExp(shape, 'g'));

const MEASURED = any(
  'gi',
  raw`(?<![\w.-])(?:${GAUGE})(?: {0,40}: {0,40}| {1,40})(?:${AMOUNT})(?:sec)?(?![\w.:/-])`,
  raw`(?<![\w.-])(?:p?pid|fd|ino|packets|bytes)=\d+`,
  raw`(?<![\w.:/=-]|[=:] |port )${AMOUNT} (?:${COUNTED}|used|free|avail(?:able)?)\b`,
);
/** Only as a program's report words it. In a file of settings, "sessions: 10" is a bound. */
const REPORTED = new RegExp(
  raw`^((?:[A-Z][\w ]* )?(?:${COUNTED}|[Cc]ount(?:er)?|[Oo]ffset|[Jj]itter|[Ff]ailures)) *: *${AMOUNT}(?<=^[A-Z].*)`,
);
const MOMENTS = new RegExp(MOMENT, 'g');

/** The headings of columns that hold readings. */
const COLUMN = new RegExp(
  raw`^(?:${GAUGE}|I?Use%|IUsed|IFree|FS(?:AVAIL|USED|USE%)|(?:Recv|Send)-Q|%CPU|%MEM|VSZ|RSS|S?TIME|START|shared|buff/cache|when|reach|offset|jitter|delay|[RT]X-\w+)$`,
  'i',
);

/** Blanks the cells under such a heading, down to the next heading or blank line. */
function withoutColumns(lines: string[]): string[] {
  let readings: boolean[] = [];
  return lines.map((line) => {
    const cells = line.split(/\s+/);
    if (!line || (cells.length > 2 && !/[\d=]/.test(line) && cells.some((cell) => COLUMN.test(cell)))) {
      readings = line.startsWith('#') ? [] : cells.map((cell) => COLUMN.test(cell));
      return line;
    }
    // A row of `free` has a label with no heading above it.
    const shift = Number(cells[0]?.endsWith(':'));
    const isReading = (cell: string, at: number): boolean =>
      !!readings[at - shift] && /^-?\d[\d.,:]*[A-Za-z%]{0,3}$/.test(cell);
    const fits = readings.every((reading, at) => !reading || /\d|^-?$/.test(cells[at + shift] ?? ''));
    return fits && cells.some(isReading) ? cells.map((cell, at) => (isReading(cell, at) ? '0' : cell)).join(' ') : line;
  });
}

/** No line of readings is this long, and some of the patterns would be slow on one. */
const LONGEST = 1000;

function withoutShapes(line: string): string {
  const groupsOf = (...found: unknown[]): string => found.slice(1, -2).join('');
  return SHAPES.reduce((rest, shape) => rest.replace(shape, groupsOf), line);
}

function withoutMeasures(line: string): string {
  const bound = BOUND.exec(line)?.index ?? line.length;
  const before = line
    .slice(0, bound)
    .replace(MOMENTS, '')
    .replace(REPORTED, '$1')
    .replace(MEASURED, (reading) => reading.replace(new RegExp(AMOUNT), ''));
  // nft puts a rule's counter after its limit.
  return before + line.slice(bound).replace(/\bcounter packets \d+ bytes \d+/, 'counter');
}

function steadyLines(output: string): string[] {
  const written = output.split('\n').map((line) => line.trim());
  const tabled = withoutColumns(written);
  const lines = written.flatMap((line, at) => {
    if (line.length > LONGEST) return { text: line, repeats: false };
    if (PASSING.test(line)) return [];
    const shaped = withoutShapes(line);
    // Columns widen with their numbers, so spacing does not count.
    const text = oneLine(withoutMeasures(shaped === line ? (tabled[at] ?? line) : shaped));
    return { text, repeats: REPEATS.test(line) };
  });
  const single = lines.filter(({ repeats }) => !repeats).map(({ text }) => text);
  const repeated = new Set(lines.map(({ text }) => text));
  for (const text of single) repeated.delete(text);
  return [...single, ...repeated];
}

/** What the digests in answers files left out, until the readings were told apart as above. It must stay as it is. */
const FORMERLY_RESTLESS =
  /\b\d{4}-\d\d-\d\d[ T][\d:.]+.*|^\s*(?:Main PID|Tasks|Memory|CPU|Process|Invocation|CGroup):.*|^\W*[├└].*|^\w{3} [ \d]\d [\d:]{8} .*|^\[\s*\d+\.\d+\]|\b(?:pid|fd)=\d+|\b\w{3} [ \d]\d \d\d:\d\d\b/gm;

function formerLines(output: string): string[] {
  return output
    .replace(FORMERLY_RESTLESS, '')
    .split('\n')
    .map((line) => line.trim());
}

export function fingerprintsOf(outputs: string[]): Pick<Question, 'fingerprint' | 'formerFingerprint'> {
  const digest = (linesOf: (output: string) => string[]): string =>
    sha256(outputs.flatMap((output) => linesOf(output).filter(Boolean).sort()).join('\n')).slice(0, 12);
  const [fingerprint, former] = [digest(steadyLines), digest(formerLines)];
  return { fingerprint, ...(former !== fingerprint && { formerFingerprint: former }) };
}
