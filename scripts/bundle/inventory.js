// Writes the SBOM (CycloneDX 1.5) and the licences of what a bundle holds.
// Usage: node inventory.js BUNDLE_FOLDER SUMS     SUMS is sha256sum's list of the bundle's files.
import Database from 'better-sqlite3';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { IN_PAGE } from '../build-page.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const [bundle, sumsFile] = process.argv.slice(2);
const program = join(bundle, 'program');
const read = (...path) => readFileSync(join(...path), 'utf8');
const sums = new Map(Array.from(read(sumsFile).matchAll(/^(\w{64}) {2}(.*)$/gm), ([, digest, file]) => [file, digest]));
const hashesOf = (file) => [{ alg: 'SHA-256', content: sums.get(file) }];

function npmPackage(path, { integrity }) {
  const folder = join(root, path);
  const { name, version, author, license, licenses } = JSON.parse(read(folder, 'package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(folder, entry.name));
  const [, digest] = /sha512-(\S+)/.exec(integrity ?? '') ?? [];
  return {
    'bom-ref': path || name,
    type: 'library',
    name,
    version,
    author: author?.name ?? author,
    purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
    hashes: digest && [{ alg: 'SHA-512', content: Buffer.from(digest, 'base64').toString('hex') }],
    licence: license ?? licenses?.map(({ type }) => type).join(' OR '),
    text: texts.join('\n'),
  };
}

function runtime() {
  const parts = ['openssl', 'v8', 'uv', 'zlib', 'ares', 'llhttp', 'nghttp2', 'undici', 'icu'];
  return {
    type: 'platform',
    name: 'node',
    version: process.versions.node,
    cpe: `cpe:2.3:a:nodejs:node.js:${process.versions.node}:*:*:*:*:*:*:*`,
    hashes: hashesOf('program/runtime/bin/node'),
    components: parts.map((name) => ({ type: 'library', name, version: process.versions[name] })),
    licence: 'MIT',
    text: read(program, 'runtime/LICENSE'),
  };
}

/** They are compiled into npm packages, whose own records do not name them. */
function compiledIn() {
  const llama = join(program, 'node_modules/node-llama-cpp/llama');
  const clone = join(dirname(sumsFile), 'llama.cpp');
  execFileSync('git', ['clone', '--quiet', '--bare', join(llama, 'gitRelease.bundle'), clone]);
  const text = execFileSync('git', ['-C', clone, 'show', 'HEAD:LICENSE'], { encoding: 'utf8' });
  const { tag } = JSON.parse(read(llama, 'llama.cpp.info.json'));
  const sqlite = new Database(':memory:').prepare('select sqlite_version()').pluck().get();
  return [
    {
      type: 'library',
      name: 'llama.cpp',
      version: tag,
      purl: `pkg:github/ggml-org/llama.cpp@${tag}`,
      licence: 'MIT',
      text,
    },
    { type: 'library', name: 'sqlite', version: sqlite, licence: 'blessing', text: 'SQLite is in the public domain.' },
  ];
}

/** The libraries that came with a Node from conda-forge, whose records name each one's package. */
function runtimeLibraries() {
  const records = join(process.execPath, '../../conda-meta');
  const packages = (existsSync(records) ? readdirSync(records) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(read(records, name)));
  return [...sums.keys()]
    .filter((file) => dirname(file) === 'program/runtime/lib')
    .map((file) => {
      const name = basename(file);
      const from = packages.find(({ files }) => files.includes(`lib/${name}`));
      const folder = from?.extracted_package_dir && join(from.extracted_package_dir, 'info/licenses');
      const entries = folder && existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
      const text = entries.flatMap((entry) => (entry.isFile() ? read(folder, entry.name) : [])).join('\n');
      return { type: 'library', name, version: from?.version, hashes: hashesOf(file), licence: from?.license, text };
    });
}

function chosenFiles() {
  const { models } = JSON.parse(read(program, 'models/manifest.json'));
  const types = { scap: 'data', models: 'machine-learning-model', 'program/lib': 'library' };
  return [...sums].flatMap(([file, digest]) => {
    const type = types[dirname(file)];
    const licence = models.find(({ sha256 }) => sha256 === digest)?.license;
    return type ? { type, name: basename(file), hashes: hashesOf(file), licence } : [];
  });
}

function component({ licence, ...fields }) {
  return { ...fields, text: undefined, licenses: licence && [{ expression: licence }] };
}

function notice({ name, version = '', author, licence, text }) {
  const heading = `${name} ${version}`.trim() + (author ? `, by ${author}` : '');
  const terms = licence ?? 'Added by whoever made this bundle, under the terms of its publisher.';
  return [`${'='.repeat(80)}\n${heading}\n${terms}`, text || (licence && 'It comes with no licence file.')].join(
    '\n\n',
  );
}

const shipped = (path) => existsSync(join(program, path)) || IN_PAGE.some((name) => path === `node_modules/${name}`);
const locked = Object.entries(JSON.parse(read(root, 'package-lock.json')).packages);
const [own, ...modules] = locked.filter(([path]) => shipped(path)).map(([path, entry]) => npmPackage(path, entry));
const parts = [runtime(), ...runtimeLibraries(), ...compiledIn(), ...modules, ...chosenFiles()];
const sbom = {
  bomFormat: 'CycloneDX',
  specVersion: '1.5',
  serialNumber: `urn:uuid:${randomUUID()}`,
  version: 1,
  metadata: { timestamp: new Date().toISOString(), component: component({ ...own, type: 'application' }) },
  components: parts.map(component),
};
writeFileSync(join(bundle, 'sbom.cdx.json'), `${JSON.stringify(sbom, null, 2)}\n`);
writeFileSync(join(bundle, 'LICENSES.txt'), `${[own, ...parts].map(notice).join('\n\n')}\n`);
