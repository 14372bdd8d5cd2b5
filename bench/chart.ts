/** An SVG with one bar for each arm: its time, by what it was spent on. */
import { leaf, tag } from '../skills/stig/xml/write.js';
import type { ArmFigures, Figures } from './figures.js';

/** The model is left out, since it works while the guest does. A wait for it falls under the rest. */
const PARTS = [
  { label: 'Full scans', colour: '#4c78a8', phases: ['survey'] },
  { label: 'Fixes', colour: '#e0912f', phases: ['apply'] },
  { label: 'Scans and fixes in one', colour: '#9d755d', phases: ['remediate'] },
  { label: 'Grading', colour: '#54a24b', phases: ['grade', 'brief'] },
  { label: 'Guards and reverts', colour: '#b279a2', phases: ['health', 'checkpoint', 'revert'] },
  { label: 'Reboots', colour: '#72b7b2', phases: ['restart'] },
];
const REST = { label: 'The rest', colour: '#bab0ac' };
const [WIDTH, MARGIN, BAR, ROW] = [820, 20, 700, 62];

const at = (x: number, y: number): Record<string, string> => ({ x: String(x), y: String(y) });

const box = (x: number, y: number, width: number, height: number, fill: string): string =>
  tag('rect', { ...at(x, y), width: String(width), height: String(height), fill });

function row(arm: ArmFigures, top: number, scale: number): string[] {
  let left = MARGIN;
  const shapes = PARTS.map(({ colour, phases }) => {
    const width = Math.round(scale * phases.reduce((sum, phase) => sum + (arm.phases[phase] ?? 0), 0));
    left += width;
    return width > 0 ? box(left - width, top + 8, width, 24, colour) : '';
  });
  const whole = Math.round(scale * arm.ms);
  const result = `${arm.holding} rules hold; hollow passes: ${arm.notInEffect.length}; failed guards: ${arm.unhealthy.length}`;
  return [
    tag(
      'text',
      at(MARGIN, top),
      leaf('tspan', arm.name, { 'font-weight': 'bold' }),
      leaf('tspan', result, { dx: '12' }),
    ),
    box(MARGIN, top + 8, whole, 24, REST.colour),
    ...shapes,
    leaf('text', `${Math.round(arm.ms / 1000)} s`, at(MARGIN + whole + 8, top + 25)),
  ];
}

export function chartOf({ arms }: Figures): string {
  const scale = BAR / Math.max(...arms.map(({ ms }) => ms));
  const bottom = 30 + ROW * arms.length;
  let left = MARGIN;
  const legend = [...PARTS, REST].flatMap(({ label, colour }) => {
    const x = left;
    left += 34 + 6 * label.length;
    return [box(x, bottom - 10, 12, 12, colour), leaf('text', label, { ...at(x + 17, bottom), 'font-size': '12' })];
  });
  const font = { 'font-family': 'sans-serif', 'font-size': '14', fill: '#1f2328' };
  return tag(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', viewBox: `0 0 ${WIDTH} ${bottom + 18}`, role: 'img', ...font },
    leaf('title', 'Time to harden the same guest'),
    box(0, 0, WIDTH, bottom + 18, '#fff'),
    ...arms.flatMap((arm, index) => row(arm, 30 + ROW * index, scale)),
    ...legend,
  );
}
