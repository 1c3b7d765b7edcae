/** CI has no time for these, so only `npm run test:all` runs them. Each stands under what covers its ground in `npm test`. */
module.exports = [
  // The short run of chaos, service/crashes and service/machines
  'service/board-crashes',
  'service/run-crashes',
  'service/halves',
  'delivery/repeats',
  // delivery/road, delivery/backup, forges/git, forges/github and the rules' own tests
  'delivery/git',
  'delivery/mirror',
  'forges/gitea',
  // runners/contract and service/run-sandbox
  'delivery/claude',
  'runners/programs',
  'service/run-worktree',
  // The demo that .ci/package runs
  'cli/demo',
  // The refusals past a limit, in the rules' own tests and service/requests
  'service/limits',
];
