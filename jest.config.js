module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  // Octokit comes only as ES modules, which Jest cannot load as they are.
  transformIgnorePatterns: ['<rootDir>/dist/', '/node_modules/(?!@octokit/|before-after-hook/|universal-user-agent/)'],
  globalSetup: '<rootDir>/test/support/set-up.js',
  // Most suites start a service and its Temporal, which need the other core.
  maxWorkers: '50%',
  testTimeout: 180_000,
};
