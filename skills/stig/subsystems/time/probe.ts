import { linesOf, script } from '../../host/ssh/scripts.js';
import { placeholder } from '../site.js';
import type { Step } from '../steps.js';
import {
  type Gap,
  type Probe,
  appended,
  askParts,
  evidenceLines,
  linesIn,
  scriptStep,
  subjectOf,
} from '../evidence.js';
import type { Remedy } from '../subsystem.js';
import type { TestView } from '../../scap/oval/types.js';
import { keyword, squeeze, words } from '../lines.js';

const CONFIGURATION = script(import.meta.url, 'configuration.sh');
const ADD_SOURCES = script(import.meta.url, 'add-sources.sh');
const DROP_SOURCE = script(import.meta.url, 'drop-source.sh');
const SOURCE = /^(?:server|pool|peer)\s/;

type Directive = { path: string; line: string };

function slowSources(sources: Directive[], most: number): Gap[] {
  return sources
    .filter(({ line }) => Number(/\bmaxpoll\s+(\d+)/.exec(line)?.[1]) > most)
    .map(({ path, line }) => {
      const step: Step = {
        step: 'set_line',
        path,
        replace: line,
        line: line.replace(/\bmaxpoll\s+\d+/, `maxpoll ${most}`),
      };
      // What lies under /run comes from DHCP, and is written anew at each boot.
      return {
        text: `chrony also uses "${line}" from ${path}`,
        paths: [path],
        line,
        cure: path.startsWith('/run/') ? [] : [step],
      };
    });
}

/** 10 is chrony's own limit. */
export const addServers = (servers: string, maxpoll = 10): Step => ({
  step: 'shell',
  script: `set -- ${servers} ${Math.min(maxpoll, 10)}\n${ADD_SOURCES}`,
});
const addSiteServers = (maxpoll?: number): Step => addServers(placeholder('time_server'), maxpoll);

export const replaceServer = (path: string, earlier: string): Step[] => [
  scriptStep(DROP_SOURCE, path, earlier),
  addSiteServers(),
];

const forbidsPools = (tests: TestView[]): boolean =>
  tests.some((test) => test.existence === 'none_exist' && /chrony[^]*[*+^]pool/.test(subjectOf([test])));
const isPool = ({ line }: Directive): boolean => keyword(line) === 'pool';
/** A script, since another fix may add options to the line first. */
const dropPools = (path: string): Step => scriptStep(`sed -i --follow-symlinks -E 's/^\\s*pool\\s/#&/' "$1"`, path);

export const serversOnly: Remedy = (tests, files) => {
  if (!forbidsPools(tests)) return [];
  const pools = linesIn(files, /^\/etc\/chrony.*\.(?:conf|sources)$/).filter(isPool);
  return [addSiteServers(), ...pools.map(({ path }) => dropPools(path))];
};

/** chrony also reads folders that no check does, and of a directive given twice it takes the last. */
export const sourcesInUse: Probe = async (tests, view) => {
  const evidence = evidenceLines(tests, /^\/etc\/chrony/, view);
  if (evidence.length === 0) return undefined;
  const part = await askParts(view, CONFIGURATION);
  const read = linesOf(part('directives')).map((row) => ({
    path: words(row)[0] ?? '',
    line: words(row).slice(1).join(' '),
  }));
  const asked = "chrony's own sources and settings";
  if (part('sources').includes('no daemon')) return { asked, gaps: [{ text: 'chronyd does not run' }] };

  const gaps = evidence.flatMap(({ path, line }): Gap[] => {
    if (!read.some((one) => one.line === squeeze(line))) {
      // Which servers a site's own file names is the site's choice.
      const cure = read[0] && !SOURCE.test(line) ? [appended(read[0].path, line)] : [];
      return [{ text: `chrony does not read ${path}`, paths: [path], cure }];
    }
    const last = read.findLast((one) => keyword(one.line) === keyword(line));
    if (SOURCE.test(line) || !last || last.line === squeeze(line)) return [];
    const cure: Step[] = [{ step: 'set_line', path: last.path, replace: last.line, line }];
    return [{ text: `"${last.line}" in ${last.path} overrides "${line}"`, paths: [last.path], cure }];
  });
  for (const { path, line } of forbidsPools(tests) ? read.filter(isPool) : [])
    gaps.push({ text: `chrony also uses "${line}" from ${path}`, paths: [path], line, cure: [dropPools(path)] });
  if (!subjectOf(tests).includes('maxpoll')) return { asked, gaps };

  const bounds = tests
    .flatMap((test) => test.states.flat())
    .filter(({ operation }) => operation === 'less than or equal');
  const most = Math.min(...bounds.flatMap(({ values }) => values.map(Number)));
  const used = part('sources').includes('no names')
    ? read.filter(({ line }) => SOURCE.test(line)).map(({ line }) => words(line)[1])
    : linesOf(part('sources')).map((row) => row.split(',')[2]);
  const unused = view.site.time_server?.split(',').filter((server) => !used.includes(server)) ?? [];
  return {
    asked,
    gaps: [
      ...gaps,
      ...slowSources(
        read.filter(({ line }) => SOURCE.test(line)),
        most,
      ),
      ...unused.map((server): Gap => ({
        text: `chrony does not use the site's time server ${server}`,
        cure: [addSiteServers(most)],
      })),
    ],
  };
};
