import { expect, it } from 'vitest';
import { Memory } from '../../../appliance/memory/memory.js';

it("adopts another memory's lessons once, with their credit, and revives none that is retired", () => {
  const [teacher, pupil] = [new Memory(':memory:'), new Memory(':memory:')];
  const source = { journal: 'j', attempt: 1 };
  const learn = (text) => teacher.addLesson({ ...source, environment: 'e', family: 'f', item: 'i', text, at: 1 });
  teacher.credit(learn('helps'), source, true, 2);
  teacher.retire(learn('misleads'), 'a person');
  pupil.adopt(teacher.lessons());
  pupil.adopt(teacher.lessons());
  expect(pupil.lessons()).toHaveLength(2);
  expect(pupil.lessonsFor('e', 'another family', 9)).toMatchObject([{ text: 'helps', wins: 1 }]);
});
