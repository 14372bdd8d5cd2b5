/** How the target stands, whatever any one run did. */
import type { VNode } from 'preact';
import { Notice } from '../../../pages/parts.js';
import { StandingPanel } from '../../../pages/standing.js';
import { CATS } from '../../../standing/words.js';
import type { StandingView } from '../../api.js';
import type { Loaded } from '../data.js';
import { dateTime } from '../format.js';
import { NOTHING_CHOSEN, href } from '../route.js';

export function Now({ standing: { value, error } }: { standing: Loaded<StandingView> }): VNode | null {
  if (error) return <Notice>{error}</Notice>;
  if (!value?.scannedAt) return null;
  return (
    <StandingPanel
      standing={value}
      severities={CATS}
      aside={`Last full scan ${dateTime(value.scannedAt)}`}
      link={(result, severity) => href({ ...NOTHING_CHOSEN, view: 'rules', severity, result })}
    />
  );
}
