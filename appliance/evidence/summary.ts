/** The figures that a report leads with. */
import { tallyOf } from '../journal/views.js';
import { type Score, scoreOf } from '../pages/score.js';
import type { Standing } from './record.js';

export function scores(standings: Standing[]): { before: Score; after: Score } {
  return {
    before: scoreOf(tallyOf(standings.flatMap(({ before }) => before ?? []))),
    after: scoreOf(tallyOf(standings.map(({ after }) => after))),
  };
}
