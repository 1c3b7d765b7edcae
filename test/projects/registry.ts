/** A package registry on loopback, in the protocols of npm, PyPI, Go and Cargo. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { newFolder } from '../support/processes';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }
}

/** Git writes both kinds of archive. */
function archive(format, prefix, files) {
  const cwd = newFolder();
  const git = (...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH } });
  writeFiles(cwd, files);
  git('init', '--quiet');
  git('add', '.');
  const bytes = git('archive', `--format=${format}`, `--prefix=${prefix}/`, String(git('write-tree')).trim());
  rmSync(cwd, { recursive: true });
  return bytes;
}

export class Registry {
  url;
  /** The name of a package, each time that its file is sent. */
  downloads = [];
  readonly #routes = new Map();

  readonly #server = http.createServer((request, response) => {
    const { type, body, name } = this.#routes.get(decodeURIComponent(request.url.split('?')[0])) ?? {};
    if (body === undefined) return response.writeHead(404).end();
    if (name && request.method === 'GET') this.downloads.push(name);
    response.writeHead(200, {
      'content-type': type ?? 'application/octet-stream',
      'content-length': Buffer.byteLength(body),
      // As the public registries say of a package's file.
      'cache-control': name ? 'max-age=31536000, immutable, public' : 'no-cache',
    });
    response.end(body);
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  #json(route, value) {
    this.#routes.set(route, { type: 'application/json', body: JSON.stringify(value) });
  }

  /** At `/npm/`. A lock file says all of a package that a client asks the registry. */
  addNpm(folder) {
    const { '': _own, ...packages } = JSON.parse(readFileSync(path.join(folder, 'package-lock.json'), 'utf8')).packages;
    for (const [place, { integrity, resolved: _from, optional: _optional, ...entry }] of Object.entries(packages)) {
      const [name, { version }] = [place.split('node_modules/').at(-1), entry];
      const route = `/npm/${name}/-/${path.basename(name)}-${version}.tgz`;
      const versions = { [version]: { ...entry, name, dist: { integrity, tarball: this.url + route } } };
      this.#json(`/npm/${name}`, { name, 'dist-tags': { latest: version }, versions });
      const file = path.join(folder, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
      if (existsSync(file)) this.#routes.set(route, { name, body: readFileSync(file) });
    }
  }

  /** At `/simple/`. */
  addWheels(folder) {
    for (const file of readdirSync(folder).filter((name) => name.endsWith('.whl'))) {
      const [name, body] = [file.split('-')[0].replaceAll('_', '-'), readFileSync(path.join(folder, file))];
      const link = `<a href="/files/${file}#sha256=${sha256(body)}" data-core-metadata="true">${file}</a>`;
      this.#routes.set(`/simple/${name}/`, { type: 'text/html', body: `<!DOCTYPE html>${link}` });
      this.#routes.set(`/files/${file}`, { name, body });
      this.#routes.set(`/files/${file}.metadata`, { body: readFileSync(path.join(folder, `${file}.metadata`)) });
    }
  }

  /** At `/go`, as v1.0.0. */
  addGoModule(name, files) {
    const manifest = `module ${name}\n\ngo 1.21\n`;
    const route = `/go/${name}/@v`;
    this.#routes.set(`${route}/list`, { body: 'v1.0.0\n' });
    this.#json(`${route}/v1.0.0.info`, { Version: 'v1.0.0' });
    this.#routes.set(`${route}/v1.0.0.mod`, { body: manifest });
    const body = archive('zip', `${name}@v1.0.0`, { 'go.mod': manifest, ...files });
    this.#routes.set(`${route}/v1.0.0.zip`, { name, body });
  }

  /** At `/cargo/`, as 1.0.0. The name has four letters or more. */
  addCrate(name, files) {
    const manifest = `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const body = archive('tar.gz', `${name}-1.0.0`, { 'Cargo.toml': manifest, ...files });
    const entry = { name, vers: '1.0.0', deps: [], features: {}, cksum: sha256(body), yanked: false };
    this.#json('/cargo/config.json', { dl: `${this.url}/crates` });
    this.#json(`/cargo/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`, entry);
    this.#routes.set(`/crates/${name}/1.0.0/download`, { name, body });
  }
}
