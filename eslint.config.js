import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import ts from 'typescript-eslint';
import { oneWayFolders } from './scripts/lint-folders.js';

// bench/ imports the other two, so layout/one-way refuses any import of it by them.
const SOURCE = ['appliance', 'skills', 'bench'];
const TYPED = SOURCE.map((folder) => `${folder}/**/*.{ts,tsx}`);
const SDK_ONLY = { regex: '/appliance/(?!sdk\\.js$)', message: 'A skill imports appliance/sdk.js, and no more.' };
const ON_DEMAND = { regex: '/lab/(?!commands\\.js$)', message: 'Only its own commands load the lab.' };

const restrict = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

export default defineConfig(
  { ignores: ['dist/', 'state/', 'models/', 'bench-results/'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: TYPED,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  {
    files: TYPED,
    plugins: { 'import-x': importX, layout: { rules: { 'one-way': oneWayFolders(import.meta.dirname, SOURCE) } } },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.tsx'] } })],
    },
    rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }], 'layout/one-way': 'error' },
  },
  {
    ...restrict(['appliance/**/*.{ts,tsx}'], {
      group: ['**/skills/**'],
      message: 'The harness knows no skill; only appliance/cli loads one.',
    }),
    ignores: ['appliance/cli/**'],
  },
  restrict(['skills/**/*.ts'], SDK_ONLY, ON_DEMAND),
  restrict(['skills/stig/lab/**/*.ts'], SDK_ONLY),
  {
    files: ['skills/**/*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'ImportExpression[source.value=/appliance/]', message: SDK_ONLY.message },
      ],
    },
  },
);
