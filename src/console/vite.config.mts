import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // The content security policy has no place for a script or a font in an address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // Mermaid's parts are large, and are loaded only for a diagram of their kind.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: ['index.html', 'diagram.html'],
      // The libraries' "use client" is for React's server components, of which there are none.
      onLog: (level, entry, log) => (entry.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : log(level, entry)),
    },
  },
});
