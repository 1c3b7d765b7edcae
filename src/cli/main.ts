#!/usr/bin/env node
import { serve, type Mode } from '../service/serve';

serve(process.argv[2] as Mode).then(
  () => process.exit(0),
  (error: Error) => {
    console.error(`sluice: ${error.message}`);
    process.exit(1);
  },
);
