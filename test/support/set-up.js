const findClis = require('./find-clis');
const findTemporal = require('./find-temporal');

module.exports = async () => {
  await Promise.all([findTemporal(), findClis()]);
};
