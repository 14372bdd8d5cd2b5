import { openModel } from '../../../appliance/model/open.js';
import { backEndSuite, file } from './back-end-suite.js';
import { modelProcesses } from './setup.js';

backEndSuite('the child process', () => {
  const model = openModel({ file, context_tokens: 2048 }, '.');
  return { model, crash: () => process.kill(modelProcesses()[0], 'SIGKILL'), recover() {}, end() {} };
});
