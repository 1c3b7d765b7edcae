module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  globalSetup: '<rootDir>/test/support/find-temporal.js',
  // Most suites start a service and its Temporal, which need the other core.
  maxWorkers: '50%',
  testTimeout: 180_000,
};
