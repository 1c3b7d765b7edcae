module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  globalSetup: '<rootDir>/test/support/set-up.js',
  // Most suites start a service and its Temporal, which need the other core.
  maxWorkers: '50%',
  testTimeout: 180_000,
};
