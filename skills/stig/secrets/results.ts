/** Takes secrets out of what a scanner collected. Markup, verdicts and the content that it ran stay as they are. */
import { REDACTED, findSecrets, isNeverShown, maskSpans, redact } from '../../../appliance/sdk.js';
import { skim } from '../xml/skim.js';
import { escapeText } from '../xml/write.js';
import { decodeEntities } from '../xml/parse.js';

const ITEM = /<((?:[\w.-]+:)?\w+_item)\b[^<>]*(?<!\/)>[^]*?<\/\1>/g;
const LEAF = /(<(?:[\w.-]+:)?([\w-]+)(?:\s[^<>]*)?(?<!\/)>)((?:[^<]|<!\[CDATA\[[^]*?\]\]>)+)(?=<\/)/g;
/** These repeat what was asked, or say where it was found. */
const NOT_CONTENT = /^(?:pattern|xpath|instance|path|filepath|filename)$/;
const OLD_HASH = /^!*[\w./]{13,}$/;

const textIn = (markup: string): string =>
  markup
    .split(/<!\[CDATA\[([^]*?)\]\]>/)
    .map((part, at) => (at % 2 ? part : decodeEntities(part)))
    .join('');

function rewriteLeaves(xml: string, rewrite: (text: string, name: string) => string): string {
  return xml.replace(LEAF, (whole, startTag: string, name: string, markup: string) => {
    const text = textIn(markup);
    const shown = rewrite(text, name);
    return shown === text ? whole : startTag + escapeText(shown);
  });
}

/** A pattern's group may hold a secret without its name, so it loses what it shares with a secret of the whole match. */
function redactPart(part: string, whole: string, known: string[]): string {
  const from = whole.lastIndexOf(part);
  if (from < 0) return redact(part, known);
  const shared = findSecrets(whole, known)
    .map(([start, end]): [number, number] => [Math.max(start - from, 0), Math.min(end - from, part.length)])
    .filter(([start, end]) => start < end);
  return maskSpans(part, shared);
}

function redactEntity(text: string, name: string, item: Map<string, string>, known: string[]): string {
  if (NOT_CONTENT.test(name)) return text;
  const isLine = /^(?:text|line|subexpression|value_of)$/.test(name);
  if (isLine && isNeverShown(item.get('filepath') ?? '')) return maskSpans(text, [[0, text.length]]);
  if (name === 'subexpression') return redactPart(text, item.get('text') ?? item.get('line') ?? '', known);
  if (name === 'value' && item.has('name')) return redactPart(text, `${item.get('name')} = ${text}`, known);
  return name === 'password' && OLD_HASH.test(text) ? REDACTED : redact(text, known);
}

/** For ARF, XCCDF results and OVAL results. */
export function redactResults(xml: string, known: string[] = []): string {
  /** What items have lost, since variables copy such values without what told them apart. */
  const hidden = new Map<string, string>();
  const redactItem = (markup: string): string => {
    const item = new Map([...markup.matchAll(LEAF)].map(([, , name = '', text = '']) => [name, textIn(text)]));
    return rewriteLeaves(markup, (text, name) => {
      const shown = redactEntity(text, name, item, known);
      if (shown !== text) hidden.set(text, shown);
      return shown;
    });
  };
  const collected = skim(xml, ['system_data'], (_name, _tag, whole) => whole.replace(ITEM, redactItem));
  return skim(
    collected,
    ['variable_item', 'variable_value', 'tested_variable', 'set-value', 'message'],
    (_n, _t, whole) => rewriteLeaves(whole, (text) => hidden.get(text) ?? redact(text, known)),
  );
}
