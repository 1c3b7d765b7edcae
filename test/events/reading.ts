/** The sum of the series with that name and these labels, or `undefined` where there is none. */
export function valueIn(metrics, name, labels = {}) {
  const values = metrics
    .split('\n')
    .filter((line) => line.split(/[{ ]/)[0] === `sluice_${name}`)
    .filter((line) => Object.entries(labels).every(([key, value]) => line.includes(`${key}="${String(value)}"`)))
    .map((line) => Number(line.split(' ').at(-1)));
  return values.length > 0 ? values.reduce((sum, value) => sum + value) : undefined;
}

export const scrape = async (url, token?) =>
  (await fetch(`${url}/metrics`, { headers: token && { authorization: `Bearer ${token}` } })).text();

export const linesOf = ({ stdout }) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
