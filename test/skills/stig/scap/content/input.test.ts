import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Refusal } from '../../../../../appliance/errors.js';
import { loadContent } from '../../../../../skills/stig/scap/content/load.js';
import { readResults } from '../../../../../skills/stig/scap/content/results.js';
import { leaf } from '../../../../../skills/stig/xml/write.js';
import { parseXml, textOf } from '../../../../../skills/stig/xml/parse.js';
import { arfOf, resultsOf, saved, STREAM, zipOf } from './files.js';

const seeded = { seed: 6, numRuns: 60 };
const utf16 = (text) => Buffer.from(text.replace('UTF-8', 'UTF-16'), 'utf16le');

function damaged(zip) {
  zip[zip.lastIndexOf('PK\x01\x02') + 16] ^= 1;
  return zip;
}

async function meaningOf(data) {
  const { benchmark, rules, slice, xml } = await loadContent({ file: saved(data) });
  const prose = rules.map((rule) => ({ ...rule, checks: rule.checks.length, conditions: rule.conditions.length }));
  return { benchmark, prose, slice: String(slice(rules.map(({ id }) => id))), start: xml.toString('utf8', 0, 38) };
}

describe('content as users bring it', () => {
  it.each([
    ['a byte-order mark', `\ufeff${STREAM}`],
    ['CRLF', STREAM.replaceAll('\n', '\r\n')],
    ['UTF-16', utf16(`\ufeff${STREAM}`)],
    ['big-endian UTF-16 without a mark', utf16(STREAM).swap16()],
    ['a stale declaration', STREAM.replace('UTF-8', 'UTF-16')],
    [
      'other prefixes',
      STREAM.replace(/(<\/?)x:/g, '$1xccdf-1.2:')
        .replace('xmlns:x=', 'xmlns:xccdf-1.2=')
        .replaceAll('xlink:', 'l:')
        .replace(':xlink=', ':l='),
    ],
    ['SCAP 1.4', STREAM.replace('scap-version="1.3"', 'scap-version="1.4"')],
    [
      'a zip with other files',
      zipOf({ 'Readme.pdf': '%PDF', 'U_Test/notes.xml': '<notes/>', 'U_Test/Benchmark.xml': STREAM }),
    ],
  ])('means the same with %s', async (_, data) => {
    expect(await meaningOf(data)).toEqual(await meaningOf(STREAM));
  });

  it.each([
    ['nothing', '', /is empty/],
    ['a PDF', '%PDF-1.7', /is not XML/],
    ['other XML', '<project/>', /holds no XCCDF benchmark/],
    ['a DOCTYPE', STREAM.replace('?>', '?><!DOCTYPE a [<!ENTITY b "c">]>'), /has a DOCTYPE/],
    ['half a file', STREAM.slice(0, STREAM.indexOf('<x:Value')), /ends before its elements close[^]*cut off/],
    ['a broken rule', STREAM.replace('First half</x:title>', 'First half</x:titel>'), /line 80/],
    ['deep nesting', '<a>'.repeat(5000) + '</a>'.repeat(5000), /deeper than 100/],
    ['half a zip', zipOf({ 'a.xml': STREAM }).subarray(0, 900), /cut off/],
    ['a zip that would unpack too large', zipOf({ 'a.xml': STREAM }, 2 ** 30), /over the limit of 256 MiB/],
    ['a zip that understates its size', zipOf({ 'a.xml': STREAM }, 100), /too many bytes/],
    ['a zip with a damaged entry', damaged(zipOf({ 'a.xml': STREAM })), /damaged/],
    ['a zip of zips', zipOf({ 'a.zip': 'PK' }), /holds no XML file/],
    ['a zip of two benchmarks', zipOf({ 'a.xml': STREAM, 'b.xml': STREAM }), /several files[^]*a\.xml[^]*b\.xml/],
  ])('is refused when it is %s', async (_, data, message) => {
    await expect(meaningOf(data)).rejects.toThrow(message);
  });

  it('is refused wherever it is cut off', async () => {
    const cut = fc.asyncProperty(fc.nat(STREAM.trimEnd().length - 1), async (length) => {
      await expect(meaningOf(STREAM.slice(0, length))).rejects.toBeInstanceOf(Refusal);
    });
    await fc.assert(cut, seeded);
  });

  it('may hold any number of escaped characters', () => {
    expect(textOf(parseXml(`<a>${'&lt;&#65;'.repeat(60_000)}</a>`, 'a'))).toBe('<A'.repeat(60_000));
  });

  it('reads back whatever text was written', () => {
    const text = fc
      .array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('&lt;', ']]>', '\r\n', '\t', '"', '0640')))
      .map((parts) => parts.join(''));
    const roundTrip = fc.property(text, (written) => {
      const node = parseXml(leaf('a', written, { b: written }), 'a');
      expect([textOf(node), node.attributes.b]).toEqual([written, written]);
    });
    fc.assert(roundTrip, seeded);
  });
});

describe('results', () => {
  const bare = resultsOf([
    ['a', 'pass'],
    ['b', 'fixed'],
    ['c', 'FAIL'],
    ['c', 'pass'],
  ]);
  const read = (text) => readResults(Buffer.from(text), 'results');

  it.each([
    ['a bare TestResult', bare, 0],
    ['XCCDF', `<Benchmark><Rule id="a"/>${resultsOf([['a', 'fail']])}${bare}</Benchmark>`, 0],
    ['ARF', arfOf(bare), 1],
  ])('are read from %s, where fixed is no verdict and any failure stands', (_, text, ovalResults) => {
    expect(Object.fromEntries(read(text).verdicts)).toEqual({ a: 'pass', b: 'unknown', c: 'fail' });
    expect(read(text).oval.map((node) => node.children.length)).toEqual(Array(ovalResults).fill(1));
  });

  it('are refused without a TestResult', () => {
    expect(() => read(STREAM)).toThrow(/no TestResult/);
  });

  it('are refused wherever they are cut off', () => {
    const arf = arfOf(bare);
    const cut = fc.property(fc.nat(arf.length - 1), (lost) => {
      expect(() => read(arf.slice(0, -lost - 1))).toThrow(Refusal);
    });
    fc.assert(cut, seeded);
  });
});
