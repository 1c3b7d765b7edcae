const { CONDA_FORGE, findTemporal, installTemporal } = require('../../dist/service/embedded/program');

/** Gets the real server for the suites that need one. The SDK's download is never tried. */
module.exports = async () => {
  try {
    process.env.TEST_TEMPORAL_BIN =
      findTemporal(process.env.SLUICE_TEMPORAL_BIN || undefined) ?? (await installTemporal([CONDA_FORGE], console.log));
  } catch (error) {
    if (process.env.CI === 'true') throw error;
    const rule = '!'.repeat(100);
    console.warn(`\n${rule}\nEVERY SUITE THAT NEEDS TEMPORAL IS SKIPPED: ${error.message}\n${rule}\n`);
  }
};
