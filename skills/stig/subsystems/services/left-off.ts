import { placesOf, textObjects } from '../../scap/oval/places.js';
import type { Step } from '../steps.js';
import type { Precaution } from '../subsystem.js';
import { LOCAL_UNIT, unitsOf } from './units.js';

/**
 * A rule about what a unit's file says does not ask for the unit to run. Content's fix may enable it all the same, and
 * one that waits for something, as chrony-wait does for a time source, then holds up every boot.
 */
export const leftOff: Precaution = async (tests, view) => {
  if (!tests.every(({ type }) => type.startsWith('textfilecontent'))) return [];
  const places = tests.flatMap(textObjects).flatMap(placesOf);
  const names = places
    .flatMap((place) => LOCAL_UNIT.exec(place)?.[1] ?? [])
    .filter((name) => /^[\w-]+\.service$/.test(name));
  if (names.length === 0) return [];
  return (await unitsOf(view, names))
    .filter(({ UnitFileState, ActiveState }) => UnitFileState === 'disabled' && ActiveState === 'inactive')
    .map(({ Id }): Step => ({ step: 'service', name: Id, state: 'disabled' }));
};
